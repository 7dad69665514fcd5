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

// What the page says of one device, and where that goes.
struct Chapter {
  const core::Device* device = nullptr;
  Cell verdict;
  int urgency = 0;
  DevicePart part;
};

// A GPU that was measured but not judged keeps its run from being called healthy. One that `may_be_unjudged` does not.
Chapter chapter_with(const core::DeviceUse& use, core::Verdict verdict, bool may_be_unjudged, DevicePart part) {
  if (use.error) return {&use.device, {"unusable", Mark::bad}, 0, {fmt::format("It cannot be used: {}.", *use.error)}};
  int urgency = 2 + static_cast<int>(verdict);
  if (verdict == core::Verdict::healthy) urgency = use.device.cpu ? 7 : 6;
  if (verdict == core::Verdict::unknown) urgency = may_be_unjudged ? 8 : 5;
  return {&use.device, verdict_cell(verdict), urgency, std::move(part)};
}

Chapter chapter_of(const core::WatchedGpu& gpu, core::RunKind /*kind*/) {
  return chapter_with(gpu, verdict_of(gpu), true, gpu.error ? DevicePart{} : watch_part(gpu));
}

Chapter chapter_on_results(const core::DeviceRun& run, DevicePart part) {
  if (has_failures(run)) return {&run.device, {"failed", Mark::bad}, 1, std::move(part)};
  return chapter_with(run, verdict_of(run), run.device.cpu.has_value(), std::move(part));
}

Chapter chapter_of(const core::DeviceRun& run, core::RunKind kind) {
  const bool has_results = count_measured(run) > 0 || has_failures(run);
  Chapter chapter =
      chapter_on_results(run, has_results ? results_part(run, kind) : DevicePart{"Nothing was measured."});
  List remarks{gaps_of(run, count_measured(run) == 0)};
  std::ranges::move(warnings_and_notes(run), std::back_inserter(remarks.items));
  if (const std::string command = how_to_decide(run); !command.empty()) remarks.items.push_back(command);
  // What failed belongs at the top.
  const bool urgent = has_failures(run) || !warnings_of(run).empty();
  auto& sections = chapter.part.sections;
  const auto folded = std::ranges::find(sections, Shown::folded, &Section::shown);
  sections.insert(urgent ? sections.begin() : folded, {"Remarks", {remarks}});
  return chapter;
}

Chapter chapter_of(const core::SweptDevice& run, core::RunKind kind) {
  Chapter chapter = run.sweep && !run.results.empty() ? chapter_on_results(run, sweep_part(run, *run.sweep))
                                                      : chapter_of(static_cast<const core::DeviceRun&>(run), kind);
  // Most points of a sweep are not meant to reach a peak.
  if (run.sweep && verdict_of(run) == core::Verdict::unknown) chapter.verdict = {};
  return chapter;
}

std::vector<Chapter> chapters_by_urgency(const core::AnyRun& any) {
  std::vector<Chapter> chapters;
  const auto add_chapters = [&](const auto& run) {
    for (const auto& device : run.devices) chapters.push_back(chapter_of(device, run.kind));
  };
  std::visit(add_chapters, any);
  std::ranges::stable_sort(chapters, {}, &Chapter::urgency);
  return chapters;
}

std::string kind_name(core::RunKind kind) {
  switch (kind) {
    case core::RunKind::gemm: return "Multiplies";
    case core::RunKind::watch: return "Watch";
    case core::RunKind::sweep: return "Sweep";
    case core::RunKind::run: break;
  }
  return "Benchmarks";
}

// "8 × NVIDIA H200". A CPU beside GPUs is only their baseline.
std::string title_of_devices(const std::vector<const core::DeviceUse*>& devices) {
  std::vector<std::string> names;
  for (const core::DeviceUse* each : devices) {
    if (!each->device.cpu || devices.size() == 1) names.push_back(each->device.name);
  }
  if (names.empty()) return "No device";
  if (names.size() == 1) return names.front();
  const bool alike = std::ranges::count(names, names.front()) == std::ssize(names);
  return alike ? fmt::format("{} × {}", names.size(), names.front()) : fmt::format("{} GPUs", names.size());
}

void add_overview_row(Table& table, const Chapter& chapter, bool several) {
  std::vector<Cell> row{device_title(*chapter.device, several), chapter.verdict};
  for (const Highlight& figure : chapter.part.highlights) {
    auto column = std::ranges::find(table.columns, figure.label, &Column::title);
    if (column == table.columns.end()) column = table.columns.insert(column, {figure.label, true});
    const auto index = static_cast<std::size_t>(column - table.columns.begin());
    row.resize(std::max(row.size(), index + 1));
    row[index] = figure.number + " " + figure.unit;
  }
  table.rows.push_back(std::move(row));
}

// Markdown has room for the first device in full. It gives the headline of any other that is in trouble.
void add_chapter(Page& page, const Chapter& chapter, bool several, bool first) {
  const Cell& verdict = chapter.verdict;
  page.sections.push_back({.title = device_title(*chapter.device, several),
                           .blocks = {Paragraph{chapter.part.headline}},
                           .verdict = verdict,
                           .shown = first || verdict.mark > Mark::good ? Shown::everywhere : Shown::html_only,
                           .chapter = true});
  for (Section section : chapter.part.sections) {
    // The first device already shows what each section looks like.
    if (!first) section.shown = verdict.mark > Mark::good ? std::max(section.shown, Shown::html_only) : Shown::folded;
    page.sections.push_back(std::move(section));
  }
}

std::string headline_of_several(const core::AnyRun& run, std::span<const Chapter> chapters) {
  if (const auto* watch = std::get_if<core::WatchRun>(&run))
    return without_trailing_spaces(watch_overview(*watch) + " " + why_unjudged(*watch));
  const auto healthy = std::ranges::count(chapters, Mark::good, [](const Chapter& each) { return each.verdict.mark; });
  const Chapter& gravest = chapters.front();
  if (gravest.verdict.mark > Mark::good) {
    return fmt::format("{} of {} devices are healthy. {}: {}", healthy, chapters.size(),
                       device_title(*gravest.device, true), gravest.part.headline);
  }
  return fmt::format("{} devices were measured{}.", chapters.size(),
                     kind_of(run) == core::RunKind::sweep ? "" : fmt::format(", and {} are healthy", healthy));
}

void describe_devices(Page& page, const core::AnyRun& run) {
  const bool several = has_several_gpus(run);
  std::vector<Chapter> chapters = chapters_by_urgency(run);
  if (chapters.empty()) return;
  page.verdict = chapters.front().verdict;
  if (const auto* watch = std::get_if<core::WatchRun>(&run)) {
    std::ranges::stable_partition(chapters, [&](const Chapter& each) { return is_straggler(*watch, *each.device); });
  }
  Table overview{{{"Device"}, {"Verdict"}}};
  for (const Chapter& chapter : chapters) {
    const bool first = &chapter == &chapters.front();
    add_overview_row(overview, chapter, several);
    if (first && !several) {
      page.highlights = chapter.part.highlights;
      page.sections = chapter.part.sections;
    } else if (overview.rows.size() <= most_chapters) {
      add_chapter(page, chapter, several, first);
    }
  }
  page.headline = several ? headline_of_several(run, chapters) : chapters.front().part.headline;
  if (several) page.sections.insert(page.sections.begin(), {"Devices", {overview}});
}

}  // namespace

Page page_of(const core::AnyRun& run) {
  Page page{.kind = kind_name(kind_of(run)),
            .title = title_of_devices(devices_of(run)),
            .headline = "Nothing was measured.",
            .system = system_facts(run),
            .identifiers = identifiers_of(run)};
  describe_devices(page, run);
  if (!info_of(run).complete) {
    page.headline = "The run did not finish; these are the results so far. " + page.headline;
    if (page.verdict.mark <= Mark::good) page.verdict = {"incomplete", Mark::warning};
  }
  // What concerns the whole run comes before the chapters, and before the sections that are folded away.
  const auto after_the_main_part = [&] {
    return std::ranges::find_if(page.sections,
                                [](const Section& each) { return each.chapter || each.shown == Shown::folded; });
  };
  const auto* watch = std::get_if<core::WatchRun>(&run);
  if (watch != nullptr && watch->command) page.sections.insert(after_the_main_part(), command_section(*watch->command));
  page.sections.insert(after_the_main_part(),
                       {"Notes", {List{watch != nullptr ? watch_remarks(*watch) : notes_on(run)}}});
  return page;
}

}  // namespace truepeak::report
