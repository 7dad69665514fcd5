#include "report/summary/profile_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace truepeak::report {
namespace {

using core::ProfiledDevice;
using core::ProfiledStep;

// A templated kernel's name can fill a screen.
constexpr std::size_t longest_name = 72;

double wait_for_others(const ProfiledDevice& device) {
  return core::added_by_cause(device.step.ledger)[core::Cause::slowest_rank];
}

bool are_separate_runs(const core::Profile& profile) {
  const auto& all = profile.devices;
  return std::ranges::none_of(all,
                              [&](const ProfiledDevice& each) { return each.rank || each.index != all.front().index; });
}

bool some_wait(const core::Profile& profile) {
  return std::ranges::any_of(profile.devices, [](const ProfiledDevice& each) { return wait_for_others(each) > 0; });
}

std::string peak_phrase(const core::Roof& roof) {
  const auto metric = core::from_id<core::Metric>(roof.id);
  if (!metric) return "peak";
  return fmt::format("{} peak of {}", format_of(*metric), core::format_quantity(roof.peak, metric));
}

std::string largest_cause(const ProfiledStep& step) {
  auto added = core::added_by_cause(step.ledger);
  added.erase(core::Cause::profiler);
  const auto largest = std::ranges::max_element(added, {}, [](const auto& each) { return each.second; });
  return largest == added.end() || largest->second <= 0 ? "" : std::string(id_of(largest->first));
}

std::string together_title(const ProfiledStep& step, const core::Combination& all) {
  std::vector<std::string> numbers;
  for (std::size_t index = 0; index < step.fixes.size(); ++index) {
    if (std::ranges::count(all.changes, step.fixes[index].change) > 0) numbers.push_back(std::to_string(index + 1));
  }
  if (numbers.size() == step.fixes.size() || numbers.size() < 2)
    return all.changes.size() == 2 ? "Both together" : "All together";
  return fmt::format("{} and {} together", fmt::join(numbers.begin(), numbers.end() - 1, ", "), numbers.back());
}

}  // namespace

const ProfiledDevice& leading_device(const core::Profile& profile) {
  if (are_separate_runs(profile)) return profile.devices.front();
  return *std::ranges::min_element(profile.devices, {}, [](const ProfiledDevice& each) {
    return std::pair{wait_for_others(each), -each.step.seconds};
  });
}

std::string why_it_leads(const core::Profile& profile) {
  if (are_separate_runs(profile)) return fmt::format("This is the first of the {} traces.", profile.devices.size());
  const bool share_a_gpu =
      core::added_by_cause(profile.devices.front().step.ledger).contains(core::Cause::shared_device);
  return fmt::format("Of the {} {}, this is the one {}.", profile.devices.size(), share_a_gpu ? "processes" : "GPUs",
                     some_wait(profile) ? "that the others wait for" : "with the slowest step");
}

std::string label_among(const core::Profile& profile, const ProfiledDevice& device) {
  const auto& all = profile.devices;
  if (device.rank && std::ranges::count(all, device.rank, &ProfiledDevice::rank) == 1)
    return fmt::format("rank {}", *device.rank);
  // Files in different folders may have one name.
  const auto is_twin = [&](const ProfiledDevice& each) {
    return each.file == device.file && each.index == device.index;
  };
  if (std::ranges::count_if(all, is_twin) > 1) return fmt::format("trace {}", &device - all.data() + 1);
  const auto in_its_file = std::ranges::count(all, device.file, &ProfiledDevice::file);
  if (in_its_file == std::ssize(all)) return fmt::format("GPU {}", device.index);
  return in_its_file == 1 ? device.file : fmt::format("{}, GPU {}", device.file, device.index);
}

std::string share_text(double share) {
  const double percent = 100 * share;
  if (percent > 0 && percent < 0.001) return "under 0.001%";
  return percent < 9.95 ? fmt::format("{:.2g}%", percent) : fmt::format("{:.0f}%", percent);
}

std::string speedup_text(double seconds_before, double seconds_after) {
  const double ratio = seconds_before / seconds_after;
  return (ratio >= 0.01 && ratio < 1 ? fmt::format("{:.2f}", ratio) : core::format_number(ratio)) + "x";
}

std::string step_clause(const ProfiledStep& step) {
  return fmt::format("{} takes {}{}", step.source == core::StepSource::whole ? "the traced work" : "a step",
                     core::format_seconds(step.seconds), step.mfu ? ", at " + share_text(*step.mfu) + " MFU" : "");
}

bool was_slowed(const ProfiledStep& step) { return step.unprofiled_seconds < 0.97 * step.seconds; }

std::string terms_of(const ProfiledStep& step) {
  std::vector<std::string> sentences;
  if (step.mfu && step.mfu_peak)
    sentences.push_back(
        fmt::format("MFU is the share of the GPU's {} that the step uses.", peak_phrase(*step.mfu_peak)));
  if (was_slowed(step)) {
    sentences.push_back(fmt::format("Without the profiler, a step should take about {}{}.",
                                    core::format_seconds(step.unprofiled_seconds),
                                    step.fixes.empty() ? "" : ", and the gains below are counted from that"));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

const char* ledger_end(const ProfiledStep& step) {
  return step.source == core::StepSource::timed ? "step" : "step as traced";
}

std::string source_sentence(const ProfiledStep& step) {
  if (step.source == core::StepSource::timed)
    return fmt::format("This is typical of the {} steps that were timed, without the cost of recording them.",
                       step.count);
  if (step.source == core::StepSource::whole) return "The whole trace is taken as one step.";
  const char* found = step.source == core::StepSource::marked ? "that the profiler marked" : "found in the trace";
  if (step.count <= 1) return fmt::format("This is the only whole step {}.", found);
  return fmt::format("This is the median of the {} steps {}.", step.count, found);
}

std::string_view unit_of_parts(double whole) { return core::scale_for(core::Unit::seconds, whole).name; }

std::string part_text(double seconds, double whole) {
  const double factor = core::scale_for(core::Unit::seconds, whole).factor;
  const int decimals = whole < 10 * factor ? 2 : whole < 1000 * factor ? 1 : 0;
  const double grain = std::pow(10, -decimals);
  return fmt::format("{:.{}f}", std::round(seconds / factor / grain) * grain + 0.0, decimals);  // the sum mends -0
}

std::string added_text(double seconds, double whole) {
  const std::string text = part_text(seconds, whole);
  return text.starts_with('-') || text == part_text(0, whole) ? text : "+" + text;
}

Table fixes_table(const ProfiledStep& step) {
  Table table{{{.title = "Try", .name = true}, {"Step", true}, {"Faster", true}}};
  const auto add = [&](std::string title, const core::StepEstimate& estimate) {
    table.rows.push_back({std::move(title), core::format_seconds(estimate.step_seconds),
                          speedup_text(step.unprofiled_seconds, estimate.step_seconds)});
  };
  for (const core::Fix& fix : step.fixes) add(fmt::format("{}. {}", table.rows.size() + 1, fix.title), fix);
  if (step.all_fixes) add(together_title(step, *step.all_fixes), *step.all_fixes);
  return table;
}

std::string operation_title(std::string_view name, std::string_view shape) {
  return clipped(name, longest_name, "...") + (shape.empty() ? "" : " on " + clipped(shape, longest_name, "..."));
}

std::string fix_sentences(const core::Fix& fix) {
  const core::Place& place = fix.place;
  std::vector<std::string> parts;
  if (!place.operation.empty()) parts.push_back("in " + operation_title(place.operation, place.shape));
  if (!place.module.empty()) parts.push_back("in the module " + place.module);
  if (!place.source.empty()) parts.push_back("at " + place.source);
  return fmt::format("{} {}Expect a step of {} to {}.", fix.advice,
                     parts.empty() ? "" : fmt::format("It gains most {}. ", fmt::join(parts, ", ")),
                     core::format_seconds(fix.low), core::format_seconds(fix.high));
}

core::Ledger with_further_advice(const ProfiledStep& step) {
  core::Ledger ledger = step.ledger;
  std::erase_if(ledger.advice, [&](const std::string& advice) {
    const auto repeats = [&](const core::Fix& fix) { return advice.starts_with(fix.title) || advice == fix.advice; };
    return std::ranges::count(ledger.key_advice, advice) > 0 || std::ranges::any_of(step.fixes, repeats);
  });
  return ledger;
}

std::string peak_remark(const ProfiledStep& step) {
  return fmt::format("multiplies, convolutions and attention{}", step.mfu ? "" : ", as far as they could be judged");
}

Table operations_table(const ProfiledStep& step, bool in_full) {
  Table table{{{.title = "Operation", .name = true}, {"Calls", true}, {"Time", true}, {"Attainable", true}, {"Cause"}}};
  for (const core::ProfiledOperation& each : step.operations) {
    Cell title = operation_title(each.name, each.shape);
    std::vector<std::string> facts{each.format, each.module, each.source};
    std::erase(facts, "");
    if (in_full) title.remark = fmt::to_string(fmt::join(facts, ", "));
    table.rows.push_back({title, std::to_string(each.calls), core::format_seconds(each.seconds),
                          each.attainable_seconds ? core::format_seconds(*each.attainable_seconds) : "",
                          each.cause ? std::string(id_of(*each.cause)) : ""});
  }
  return table;
}

Table boards_table(const ProfiledStep& step) {
  Table table{{{"Board"}, {"Step", true}, {"Speed", true}, {.title = "Notes", .prose = true}}};
  for (const core::BoardPrediction& each : step.predictions) {
    table.rows.push_back({each.board, core::format_seconds(each.seconds),
                          speedup_text(step.unprofiled_seconds, each.seconds),
                          fmt::to_string(fmt::join(each.notes, " "))});
  }
  return table;
}

std::vector<std::string> unjudged_sentences(const ProfiledStep& step) {
  std::vector<std::string> sentences;
  for (const core::Unjudged& each : step.unjudged) {
    const std::string size = each.seconds ? " That is " + core::format_seconds(*each.seconds) + " of the step." : "";
    sentences.push_back(without_trailing_spaces(fmt::format("{}{} {}", each.what, size, each.remedy)));
  }
  return sentences;
}

Table devices_table(const core::Profile& profile) {
  const auto& all = profile.devices;
  const bool alike = std::ranges::count(all, all.front().name, &ProfiledDevice::name) == std::ssize(all);
  const bool waits = some_wait(profile);
  Table table{{{.title = "GPU", .name = true},
               {"Board"},
               {"Step", true},
               {"MFU", true},
               {"Waits for others", true},
               {"Largest cause"},
               {"Verdict"}}};
  for (const ProfiledDevice& each : all) {
    const ProfiledStep& step = each.step;
    table.rows.push_back(
        {label_among(profile, each), alike ? "" : each.board.value_or(each.name), core::format_seconds(step.seconds),
         step.mfu ? share_text(*step.mfu) : "",
         waits ? fmt::format("{} {}", part_text(wait_for_others(each), step.seconds), unit_of_parts(step.seconds)) : "",
         largest_cause(step), verdict_cell(step.ledger.verdict)});
  }
  return table;
}

}  // namespace truepeak::report
