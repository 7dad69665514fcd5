#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/records/result.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/result_summary.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/workload_summary.hpp"
#include "report/terminal/parts.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::report {
namespace {

using core::Result;
using core::Verdict;

// With so few results the ledgers fit the screen, and a table adds nothing.
constexpr std::ptrdiff_t few_results = 2;

// Empty where the opening has no verdict to answer for.
std::string answer_if_judged(const core::DeviceRun& run) {
  return run.error || (count_measured(run) == 0 && !has_failures(run)) ? "" : answer_on(run);
}

std::string opening(const core::DeviceRun& run, const std::string& title, const std::string& answer,
                    const Style& style) {
  if (run.error) return wrap(fmt::format("{} cannot be used: {}.", title, *run.error));
  if (answer.empty()) return wrap(title + ": nothing was measured.");
  const Verdict verdict = core::verdict_of(run);
  return opening_lines(title, has_failures(run) ? "failed" : id_of(verdict), verdict, answer, style);
}

std::string largest_gap_sentence(const core::DeviceRun& run, const Result& result) {
  const core::Ledger& ledger = result.ledger.value();
  const core::Step* loss = largest_loss(ledger);
  if (loss == nullptr || loss->cause == core::Cause::unexplained) return {};
  // A typical figure is not this device's, which the table above shows.
  const double beyond = loss->basis == core::Basis::typical ? ledger.steps.back().change() : 0;
  const std::string own = std::abs(beyond) < 0.02
                              ? ""
                              : fmt::format("; this {} did {:.0f}% {}", run.device.cpu ? "CPU" : "board",
                                            100 * std::abs(beyond), beyond > 0 ? "better" : "worse");
  return fmt::format("{}, in {}: {}{}. ", why_it_tells(run, result), result.id, loss->evidence, own);
}

std::string troubles(const core::DeviceRun& run, std::string_view said, const Style& style) {
  const auto troubled = troubled_results(run);
  const auto shown = distinct_troubles(troubled);
  std::string text;
  for (const Result* result : shown) text += "\n" + render_ledger(*result, run.device, said, style);
  if (troubled.size() > shown.size()) {
    text += fmt::format("\n'!' marks the {} results that have a problem; --verbose prints their ledgers.\n",
                        troubled.size());
  }
  return text;
}

std::string latency_lines(const core::DeviceRun& run) {
  std::string text;
  for (const Result& result : run.results) {
    if (result.id != "latency.launch" || result.measured() == nullptr) continue;
    const core::Measured& measured = *result.measured();
    text += fmt::format("{}: {}", result.id, core::format_quantity(main_value(result), {}));
    if (const auto queued = measured.details.find("queued_launch_seconds"); queued != measured.details.end()) {
      text +=
          fmt::format(" to start a kernel and wait for it, {} if queued", core::format_quantity(queued->second, {}));
    }
    if (measured.burst.time_share.value_or(1) < 0.9) text += " (on a shared device)";
    text += "\n";
  }
  return text;
}

std::string headline_lines(const core::DeviceRun& run, const Result& headline) {
  const auto& steps = headline.ledger.value().steps;
  const bool shown_below = std::ranges::count(distinct_troubles(troubled_results(run)), &headline) > 0;
  return fmt::format("\n{}{}\n", wrap("", headline_sentence(headline, run.device), 0),
                     shown_below ? "" : step_lines(steps, "peak", headline.scale(headline.peak.value())));
}

std::string summary(const core::DeviceRun& run, const Style& style) {
  std::string text = render_table(run, style) + latency_lines(run);
  const auto add = [&](const Table& table, const std::string& remark) {
    if (!table.rows.empty()) text += "\n" + table_text(table, style) + (remark.empty() ? "" : wrap(remark));
  };
  add(workloads_table(run), interactions_sentence(run));
  add(speedups_table(run), speedups_key);
  if (const Result* headline = headline_result(run)) return text + headline_lines(run, *headline) + wrap(tally_of(run));
  const Result* telling = most_telling(run);
  const bool has_gap =
      telling != nullptr && verdict_on(*telling) == Verdict::healthy && !core::is_workload(telling->id);
  return text + wrap("", (has_gap ? largest_gap_sentence(run, *telling) : "") + tally_of(run), 0);
}

std::string shapes_summary(const core::DeviceRun& run, const Style& style) {
  std::vector<const Result*> measured;
  for (const Result& result : run.results) {
    if (result.measured() != nullptr) measured.push_back(&result);
  }
  return "\n" + table_text(shapes_table(measured, loss_cell), style) +
         wrap("", fmt::format("{} {}", shapes_key(measured), tally_of(run)), 0);
}

std::string render_device(const core::DeviceRun& run, core::RunKind kind, bool one_of_several, const Style& style) {
  const bool few = count_measured(run) <= few_results;
  const std::string said = answer_if_judged(run);
  std::string text = opening(run, device_title(run.device, one_of_several), said, style);
  if (few && (count_measured(run) > 0 || has_failures(run))) text += tally_of(run) + "\n";
  if (!few) text += kind == core::RunKind::gemm ? shapes_summary(run, style) : summary(run, style);
  if (few || style.all_ledgers) {
    for (const Result& result : run.results) {
      if (result.measured() != nullptr) text += "\n" + render_ledger(result, run.device, said, style);
    }
  } else {
    text += troubles(run, said, style);
  }
  std::vector<std::string> remarks = gaps_of(run, few || style.all_ledgers);
  std::ranges::move(warnings_and_notes(run), std::back_inserter(remarks));
  std::erase_if(remarks, [&](const std::string& each) { return said.find(each) != std::string::npos; });
  return remarks.empty() ? text : text + "\n" + paragraphs(remarks);
}

std::string render_device(const core::SweptDevice& run, core::RunKind kind, bool one_of_several, const Style& style) {
  if (!run.sweep || run.results.empty())
    return render_device(static_cast<const core::DeviceRun&>(run), kind, one_of_several, style);
  return render_sweep(run, *run.sweep, device_title(run.device, one_of_several), style) +
         paragraphs(warnings_and_notes(run));
}

std::string verdicts_of_gpus(const core::BenchmarkRun& run) {
  std::map<std::string_view, std::vector<int>> ordinals;
  for (const core::DeviceRun& each : run.devices) {
    if (!each.device.gpu) continue;
    ordinals[each.error           ? "unusable"
             : has_failures(each) ? "failed"
                                  : id_of(core::verdict_of(each))]
        .push_back(each.device.gpu->ordinal);
  }
  std::vector<std::string> groups;
  groups.reserve(ordinals.size());
  for (const auto& [verdict, gpus] : ordinals)
    groups.push_back(fmt::format("GPU{} {}: {}.", gpus.size() > 1 ? "s" : "", fmt::join(gpus, ", "), verdict));
  return fmt::to_string(fmt::join(groups, " "));
}

}  // namespace

std::string render(const core::AnyRun& any, const Style& style) {
  if (const auto* watch = std::get_if<core::WatchRun>(&any)) return render_watch(*watch, style);
  const bool several = has_several_gpus(any);
  std::vector<std::string> parts;
  const auto add_devices = [&]<typename Run>(const Run& run) {
    if constexpr (Run::kind != core::RunKind::watch) {
      for (const auto& device : run.devices) parts.push_back(render_device(device, Run::kind, several, style));
    }
  };
  std::visit(add_devices, any);
  if (const auto* run = std::get_if<core::BenchmarkRun>(&any); run != nullptr && several) {
    // Again at the end, by when the first GPUs have scrolled off the screen.
    parts.insert(parts.begin(), wrap(verdicts_of_gpus(*run)));
    parts.push_back(wrap(verdicts_of_gpus(*run) + " Each was judged alone. To find one that is slower than the others, "
                                                  "save the run with --json and give the file to `truepeak compare`."));
  }
  std::string text = fmt::format("{}", fmt::join(parts, "\n")) + paragraphs(notes_on(any));
  if (!info_of(any).complete) text += "The run did not finish; these are the results so far.\n";
  return text;
}

}  // namespace truepeak::report
