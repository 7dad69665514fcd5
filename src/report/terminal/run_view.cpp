#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/records/workload_ids.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "report/summary/gemm_view.hpp"
#include "report/summary/ledger_view.hpp"
#include "report/summary/results_table.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/suite_view.hpp"
#include "report/terminal/sweep_view.hpp"
#include "report/terminal/terminal.hpp"
#include "report/terminal/watch_view.hpp"

namespace truepeak::report {
namespace {

using core::Result;
using core::Verdict;

// With so few results the ledgers fit the screen, and a table adds nothing.
constexpr std::ptrdiff_t few_results = 2;

std::string headline(const core::DeviceRun& run, bool one_of_several, const Style& style) {
  const std::string title = printable(device_title(run.device, one_of_several));
  if (run.error) return wrap(fmt::format("{} cannot be used: {}.", title, *run.error));
  if (count_measured(run) == 0 && !has_failures(run)) return title + ": nothing was measured.\n";
  const Verdict verdict = core::verdict_of(run);
  return fmt::format("{}: {}. {}\n", title, paint(has_failures(run) ? "failed" : id_of(verdict), verdict, style),
                     tally_of(run));
}

std::string largest_gap_line(const core::DeviceRun& run, const Result& result) {
  const core::Step* loss = largest_loss(*result.ledger);
  if (loss == nullptr || loss->cause == core::Cause::unexplained) return {};
  // A typical figure is not this device's, which the table above shows.
  const double beyond = loss->basis == core::Basis::typical ? result.ledger->steps.back().change() : 0;
  const std::string own = std::abs(beyond) < 0.02
                              ? ""
                              : fmt::format("; this {} did {:.0f}% {}", run.device.cpu ? "CPU" : "board",
                                            100 * std::abs(beyond), beyond > 0 ? "better" : "worse");
  return wrap(fmt::format("{}, {}: {}{}.", why_it_tells(run, result), result.id, loss->evidence, own));
}

std::string troubles(const core::DeviceRun& run, const Style& style) {
  const auto troubled = troubled_results(run);
  const auto shown = distinct_troubles(troubled);
  std::string text;
  for (const Result* result : shown) text += "\n" + render_ledger(*result, run.device, style);
  if (troubled.size() > shown.size()) {
    text += fmt::format("\n'!' marks the {} results that are not healthy; --verbose prints their ledgers.\n",
                        troubled.size());
  }
  return text;
}

std::string latency_lines(const core::DeviceRun& run) {
  std::string text;
  for (const Result& result : run.results) {
    if (result.id != "latency.launch" || result.measured() == nullptr) continue;
    const core::Measured& measured = *result.measured();
    text += fmt::format("{:<22}{:>10}", printable(result.id),
                        core::format_quantity(core::main_figure(measured, core::Unit::seconds).value, {}));
    if (const auto queued = measured.details.find("queued_launch_seconds"); queued != measured.details.end()) {
      text += fmt::format(" with the wait, {} queued", core::format_quantity(queued->second, {}));
    }
    if (measured.burst.time_share.value_or(1) < 0.9) text += " (shared device)";
    text += "\n";
  }
  return text;
}

std::string summary(const core::DeviceRun& run, const Style& style) {
  std::string text = render_table(run, style) + latency_lines(run);
  const Result* telling = most_telling(run);
  if (telling != nullptr && telling->ledger->verdict == Verdict::healthy && !core::is_workload(telling->id))
    text += largest_gap_line(run, *telling);
  return text + render_suite(run, style);
}

std::string render_device(const core::DeviceRun& run, core::RunKind kind, bool one_of_several, const Style& style) {
  const bool few = count_measured(run) <= few_results;
  std::string text = headline(run, one_of_several, style);
  if (!few) text += kind == core::RunKind::gemm ? render_shapes(run, style) : summary(run, style);
  if (few || style.all_ledgers) {
    for (const Result& result : run.results) {
      if (result.measured() != nullptr) text += "\n" + render_ledger(result, run.device, style);
    }
  } else {
    text += troubles(run, style);
  }
  const std::string remarks = paragraphs(gaps_of(run, few || style.all_ledgers)) + paragraphs(warnings_and_notes(run));
  return remarks.empty() ? text : text + "\n" + remarks;
}

std::string render_device(const core::SweptDevice& run, core::RunKind kind, bool one_of_several, const Style& style) {
  if (!run.sweep || run.results.empty())
    return render_device(static_cast<const core::DeviceRun&>(run), kind, one_of_several, style);
  return render_sweep(run, *run.sweep, device_title(run.device, one_of_several), style) +
         paragraphs(warnings_and_notes(run));
}

// The first GPUs have scrolled off the screen by now.
std::string node_summary(const core::BenchmarkRun& run) {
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
  return wrap(
      fmt::format("{} Each was judged alone. To find one that is slower than its neighbours, save the run with "
                  "--json and give the file to `truepeak compare`.",
                  fmt::join(groups, " ")));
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
  if (const auto* run = std::get_if<core::BenchmarkRun>(&any); run != nullptr && several)
    parts.push_back(node_summary(*run));
  std::string text = fmt::format("{}", fmt::join(parts, "\n")) + paragraphs(notes_on(any));
  if (!info_of(any).complete) text += "The run did not finish; these are the results so far.\n";
  return text;
}

}  // namespace truepeak::report
