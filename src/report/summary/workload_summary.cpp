#include "report/summary/workload_summary.hpp"

#include <fmt/format.h>

#include "core/records/result.hpp"
#include "core/subjects/workload/workload_ledger.hpp"
#include "report/summary/result_summary.hpp"

namespace truepeak::report {
namespace {

std::string cycles_text(const core::Result& result) {
  const core::Figure figure = core::main_figure(*result.measured(), result.unit());
  if (!core::in_group(result.id, "latency") || !figure.clock_mhz) return {};
  return fmt::format("{:.0f} cycles", figure.value * *figure.clock_mhz * core::mega);
}

std::string interactions_text(double rate) { return core::format_number(rate / core::giga) + " billion"; }

}  // namespace

std::string interactions_sentence(const core::DeviceRun& run) {
  std::vector<std::string> rates;
  for (const core::Result& result : run.results) {
    const auto rate = result.measured() != nullptr ? core::interactions_per_second(result) : std::nullopt;
    if (rate) rates.push_back(interactions_text(*rate) + " in " + core::text_in(result.params, "format"));
  }
  if (rates.empty()) return {};
  return fmt::format("nbody counts 20 operations for each interaction of two bodies. Interactions a second: {}.",
                     fmt::join(rates, ", "));
}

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
    if (const auto count = core::count_in(params, key)) parts.push_back(std::to_string(*count));
  }
  if (const auto peer = core::count_in(params, "peer")) parts.push_back(fmt::format("to GPU {}", *peer));
  return fmt::format("{}", fmt::join(parts, " "));
}

Table workloads_table(const core::DeviceRun& run) {
  Table table{{{"Workload"}, {"Result", true}, {""}, {"Of limit", true}, {"Limit"}, {"Main loss"}}};
  for (const core::Result& result : run.results) {
    if (!core::is_workload(result.id) || result.unavailable()) continue;
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{short_title(result), "failed"});
    if (result.failed()) continue;
    const double value = main_value(result);
    const core::Scale scale = result.scale(value);
    const std::optional<double> limit = limit_of(result);
    row.back() = core::format_number(value / scale.factor);
    row.insert(
        row.end(),
        {std::string(scale.name), limit ? fmt::format("{:.0f}%", 100 * value / *limit) : cycles_text(result),
         std::string(result.roofline ? id_of(result.roofline->bound) : ""), loss_cell(result, loss_text(result))});
  }
  return table;
}

Table speedups_table(const core::DeviceRun& run) {
  Table table{{{"On the CPU"}, {"Result", true}, {"Library"}, {"Speed-up", true}, {"With copies", true}}};
  for (const core::Result& result : run.results) {
    if (!result.speedup) continue;
    const core::Speedup& speedup = *result.speedup;
    core::Result baseline{.id = result.id, .params = result.params};
    if (speedup.cpu_order) baseline.params["order"] = *speedup.cpu_order;
    table.rows.push_back({short_title(baseline), result.text_of(speedup.cpu_value),
                          fmt::format("{} x{}", speedup.library, speedup.threads),
                          times_text(speedup.without_transfers), times_text(speedup.with_transfers)});
  }
  return table;
}

Facts workload_facts(const core::Result& result) {
  Facts facts;
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) facts.push_back({name, text});
  };
  const core::Params& params = result.params;
  if (const auto nonzeros = core::count_in(params, "nonzeros")) {
    add("matrix", fmt::format("{} x {}, with {} nonzeros", core::count_in(params, "rows").value_or(0),
                              core::count_in(params, "columns").value_or(0), *nonzeros));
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
  if (const auto threads = core::count_in(params, "threads"); threads && params.contains("library"))
    add("library", fmt::format("{}, on {} threads", core::text_in(params, "library"), *threads));
  if (const auto& speedup = result.speedup) {
    add("speed-up", fmt::format("{}, or {} with the copies to the GPU and back; the CPU gave {} with {}",
                                times_text(speedup->without_transfers), times_text(speedup->with_transfers),
                                result.text_of(speedup->cpu_value), baseline_text(*speedup)));
  }
  return facts;
}

}  // namespace truepeak::report
