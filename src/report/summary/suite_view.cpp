#include "report/summary/suite_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/records/workload_ids.hpp"
#include "core/subjects/workload/workload_ledger.hpp"
#include "report/summary/results_table.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t workload_width = 29;

std::optional<std::uint64_t> count_in(const core::Params& params, const char* key) {
  const auto* count = params.contains(key) ? std::get_if<std::uint64_t>(&params.at(key)) : nullptr;
  return count != nullptr ? std::optional(*count) : std::nullopt;
}

// A name that is too long for its column gets a line of its own.
std::string workload_cell(const core::Result& result) {
  const std::string name = without_trailing_spaces(printable(result.id + " " + problem_of(result.params)));
  return name.size() > workload_width ? name + "\n" + std::string(workload_width, ' ')
                                      : fmt::format("{:<{}}", name, workload_width);
}

std::string rate_cell(const core::Result& result, double value) {
  const core::Scale scale = result.scale(value);
  return fmt::format("{:>6} {:<8}", core::format_number(value / scale.factor), scale.name);
}

std::string cycles_text(const core::Result& result) {
  const core::Figure figure = core::main_figure(*result.measured(), result.unit());
  if (!core::in_group(result.id, "latency") || !figure.clock_mhz) return {};
  return fmt::format("{:.0f} cycles", figure.value * *figure.clock_mhz * core::mega);
}

std::string workload_row(const core::Result& result, const Style& style) {
  if (result.failed()) return workload_cell(result) + "failed\n";
  const double value = core::main_figure(*result.measured(), result.unit()).value;
  const std::optional<double> roof = result.roofline ? result.roofline->roof : result.peak;
  const std::string standing =
      roof ? fmt::format("{:>4.0f}%  {:<8}{}", 100 * value / *roof,
                         result.roofline ? id_of(result.roofline->bound) : "", loss_cell(result, style))
           : " " + cycles_text(result);
  return without_trailing_spaces(workload_cell(result) + rate_cell(result, value) + standing) + "\n";
}

std::string speedup_table(const core::DeviceRun& run) {
  std::string rows;
  for (const core::Result& result : run.results) {
    if (!result.speedup) continue;
    const core::Speedup& speedup = *result.speedup;
    // The row is the CPU's.
    core::Result baseline{.id = result.id, .params = result.params};
    if (speedup.cpu_order) baseline.params["order"] = *speedup.cpu_order;
    rows += fmt::format("{}{}{:<9}{:>7}{:>9}{:>11}\n", workload_cell(baseline), rate_cell(result, speedup.cpu_value),
                        printable(speedup.library), speedup.threads, times_text(speedup.without_transfers),
                        times_text(speedup.with_transfers));
  }
  if (rows.empty()) return {};
  return fmt::format("\n{:>80}\n{:<{}}{:>6}{:9}{:<9}{:>7}{:>9}{:>11}\n{}", "with", "against the CPU", workload_width,
                     "CPU", "", "library", "threads", "speed-up", "transfers", rows);
}

std::string interactions_text(double rate) { return core::format_number(rate / core::giga) + " billion"; }

std::string interactions_line(const core::DeviceRun& run) {
  std::vector<std::string> rates;
  for (const core::Result& result : run.results) {
    const auto rate = result.measured() != nullptr ? core::interactions_per_second(result) : std::nullopt;
    if (rate) rates.push_back(interactions_text(*rate) + " in " + core::text_in(result.params, "format"));
  }
  if (rates.empty()) return {};
  return wrap(
      fmt::format("nbody counts 20 operations an interaction. Interactions a second: {}.", fmt::join(rates, ", ")));
}

}  // namespace

std::string times_text(std::optional<double> ratio) { return ratio ? core::format_number(*ratio) + "x" : "-"; }

std::string baseline_text(const core::Speedup& speedup) {
  return fmt::format("{} on {} threads{}", speedup.library, speedup.threads,
                     speedup.cpu_order ? fmt::format(", at order {}", *speedup.cpu_order) : "");
}

std::string problem_of(const core::Params& params) {
  std::vector<std::string> parts;
  for (const char* key : {"format", "variant", "matrix"}) {
    if (const std::string text = core::text_in(params, key); !text.empty()) parts.push_back(text);
  }
  for (const char* key : {"length", "order"}) {
    if (const auto count = count_in(params, key)) parts.push_back(std::to_string(*count));
  }
  if (const auto peer = count_in(params, "peer")) parts.push_back(fmt::format("to GPU {}", *peer));
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string render_suite(const core::DeviceRun& run, const Style& style) {
  std::string rows;
  for (const core::Result& result : run.results) {
    if (core::is_workload(result.id) && !result.unavailable()) rows += workload_row(result, style);
  }
  if (rows.empty()) return {};
  return fmt::format("\n{:<{}}{:>6}{:>14}  {:<8}main loss\n{}{}{}", "workload", workload_width, "result", "of roof",
                     "bound", rows, interactions_line(run), speedup_table(run));
}

Facts workload_facts(const core::Result& result) {
  Facts facts;
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) facts.push_back({name, text});
  };
  const core::Params& params = result.params;
  if (const auto nonzeros = count_in(params, "nonzeros")) {
    add("matrix", fmt::format("{} x {}, with {} nonzeros", count_in(params, "rows").value_or(0),
                              count_in(params, "columns").value_or(0), *nonzeros));
  }
  if (const auto rate = core::interactions_per_second(result))
    add("pairs", interactions_text(*rate) + " interactions a second, of 20 operations each");
  if (result.id == "latency.memory") add("a load", cycles_text(result));
  if (const auto& point = result.roofline) {
    add("roofline",
        fmt::format("{}-bound; {}{}", id_of(point->bound),
                    core::format_quantity(point->bytes_per_second, core::Metric::memory_copy),
                    point->intensity ? ", at " + core::format_number(*point->intensity) + " operations a byte" : ""));
  }
  if (const auto threads = count_in(params, "threads"); threads && params.contains("library"))
    add("library", fmt::format("{}, on {} threads", core::text_in(params, "library"), *threads));
  if (const auto& speedup = result.speedup) {
    add("speed-up",
        fmt::format("{}, and {} with the transfers, over {} by {}", times_text(speedup->without_transfers),
                    times_text(speedup->with_transfers), result.text_of(speedup->cpu_value), baseline_text(*speedup)));
  }
  return facts;
}

}  // namespace truepeak::report
