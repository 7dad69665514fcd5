// Puts the devices of a run on one page.

#include <fmt/format.h>

#include <algorithm>

#include "core/subjects/device/device_verdict.hpp"
#include "report/page/composing.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/watch_summary.hpp"

namespace truepeak::report {
namespace {

// Further devices have only their row in the overview.
constexpr std::size_t most_chapters = 16;

Cell device_verdict(const core::DeviceRun& run) {
  if (run.error) return {"unusable", Mark::bad};
  if (has_failures(run)) return {"failed", Mark::bad};
  const core::Verdict verdict = core::verdict_of(run);
  // Most points of a sweep are not meant to reach a peak.
  return run.sweep && verdict == core::Verdict::unknown ? Cell() : verdict_cell(verdict);
}

// A GPU that was measured but not judged keeps its run from being called healthy.
int urgency(const core::DeviceRun* run) {
  if (run->error) return 0;
  if (has_failures(*run)) return 1;
  const core::Verdict verdict = core::verdict_of(*run);
  if (verdict < core::Verdict::healthy) return 2 + static_cast<int>(verdict);
  if (verdict == core::Verdict::healthy) return run->device.cpu ? 7 : 6;
  return run->device.cpu || run->watched ? 8 : 5;
}

std::vector<const core::DeviceRun*> by_urgency(const core::Run& run) {
  std::vector<const core::DeviceRun*> devices;
  for (const core::DeviceRun& device : run.devices) devices.push_back(&device);
  std::ranges::stable_sort(devices, {}, urgency);
  return devices;
}

DevicePart part_of(const core::DeviceRun& device, core::RunKind kind) {
  DevicePart part{device.error ? fmt::format("It cannot be used: {}.", *device.error) : "Nothing was measured."};
  if (device.watched) return watch_part(device);
  if (device.sweep && !device.results.empty()) return sweep_part(device);
  if (!device.error && (count_measured(device) > 0 || has_failures(device))) part = results_part(device, kind);
  if (kind == core::RunKind::watch) return part;
  List remarks{gaps_of(device, count_measured(device) == 0)};
  std::ranges::move(warnings_and_notes(device), std::back_inserter(remarks.items));
  // What failed belongs at the top.
  const bool urgent = has_failures(device) || !warnings_of(device).empty();
  const auto folded = std::ranges::find(part.sections, Shown::folded, &Section::shown);
  part.sections.insert(urgent ? part.sections.begin() : folded, {"Remarks", {remarks}});
  return part;
}

std::string kind_name(const core::Run& run) {
  switch (run.kind) {
    case core::RunKind::gemm: return "Multiplies";
    case core::RunKind::watch: return "Watch";
    case core::RunKind::sweep: return "Sweep";
    case core::RunKind::run: break;
  }
  return "Benchmarks";
}

// "8 × NVIDIA H200". A CPU beside GPUs is only their baseline.
std::string title_of_devices(const core::Run& run) {
  std::vector<std::string> names;
  for (const core::DeviceRun& each : run.devices) {
    if (!each.device.cpu || run.devices.size() == 1) names.push_back(each.device.name);
  }
  if (names.empty()) return "No device";
  if (names.size() == 1) return names.front();
  const bool alike = std::ranges::count(names, names.front()) == std::ssize(names);
  return alike ? fmt::format("{} × {}", names.size(), names.front()) : fmt::format("{} GPUs", names.size());
}

void add_overview_row(Table& table, const core::DeviceRun& device, const DevicePart& part, bool several) {
  std::vector<Cell> row{device_title(device.device, several), device_verdict(device)};
  for (const Highlight& figure : part.highlights) {
    auto column = std::ranges::find(table.columns, figure.label, &Column::title);
    if (column == table.columns.end()) column = table.columns.insert(column, {figure.label, true});
    const auto index = static_cast<std::size_t>(column - table.columns.begin());
    row.resize(std::max(row.size(), index + 1));
    row[index] = figure.number + " " + figure.unit;
  }
  table.rows.push_back(std::move(row));
}

// Markdown has room for the first device in full. It gives the headline of any other that is in trouble.
void add_chapter(Page& page, const core::DeviceRun& device, DevicePart part, bool several, bool first) {
  const Cell verdict = device_verdict(device);
  page.sections.push_back({.title = device_title(device.device, several),
                           .blocks = {Paragraph{part.headline}},
                           .verdict = verdict,
                           .shown = first || verdict.mark > Mark::good ? Shown::everywhere : Shown::html_only,
                           .chapter = true});
  for (Section& section : part.sections) {
    // The first device already shows what each section looks like.
    if (!first) section.shown = verdict.mark > Mark::good ? std::max(section.shown, Shown::html_only) : Shown::folded;
    page.sections.push_back(std::move(section));
  }
}

void describe_devices(Page& page, const core::Run& run) {
  const bool several = has_several_gpus(run);
  std::vector<const core::DeviceRun*> devices = by_urgency(run);
  page.verdict = device_verdict(*devices.front());
  if (run.straggler) {
    std::stable_partition(devices.begin(), devices.end(),
                          [&](const auto* each) { return each->device.gpu->ordinal == run.straggler->ordinal; });
  }
  Table overview{{{"Device"}, {"Verdict"}}};
  for (const core::DeviceRun* device : devices) {
    DevicePart part = part_of(*device, run.kind);
    const bool first = device == devices.front();
    add_overview_row(overview, *device, part, several);
    if (first) page.headline = part.headline;
    if (first && !several) {
      page.highlights = part.highlights;
      page.sections = part.sections;
    } else if (overview.rows.size() <= most_chapters) {
      add_chapter(page, *device, std::move(part), several, first);
    }
  }
  if (!several) return;
  page.sections.insert(page.sections.begin(), {"Devices", {overview}});
  const auto healthy =
      std::ranges::count_if(devices, [](const auto* each) { return device_verdict(*each).mark == Mark::good; });
  if (run.kind == core::RunKind::watch) {
    page.headline = without_trailing_spaces(watch_overview(run) + " " + why_unjudged(run));
  } else if (page.verdict.mark > Mark::good) {
    page.headline = fmt::format("{} of {} devices are healthy. {}: {}", healthy, devices.size(),
                                device_title(devices.front()->device, true), page.headline);
  } else {
    page.headline = fmt::format("{} devices were measured{}.", devices.size(),
                                run.kind == core::RunKind::sweep ? "" : fmt::format(", and {} are healthy", healthy));
  }
}

}  // namespace

Page page_of(const core::Run& run) {
  Page page{.kind = kind_name(run),
            .title = title_of_devices(run),
            .headline = "Nothing was measured.",
            .system = system_facts(run),
            .identifiers = identifiers_of(run)};
  if (!run.devices.empty()) describe_devices(page, run);
  if (!run.complete) {
    page.headline = "The run did not finish; these are the results so far. " + page.headline;
    if (page.verdict.mark <= Mark::good) page.verdict = {"incomplete", Mark::warning};
  }
  // What concerns the whole run comes before the chapters, and before the sections that are folded away.
  const auto after_the_main_part = [&] {
    return std::ranges::find_if(page.sections,
                                [](const Section& each) { return each.chapter || each.shown == Shown::folded; });
  };
  if (run.command) page.sections.insert(after_the_main_part(), command_section(*run.command));
  page.sections.insert(after_the_main_part(),
                       {"Notes", {List{run.kind == core::RunKind::watch ? watch_remarks(run) : notes_on(run)}}});
  return page;
}

}  // namespace truepeak::report
