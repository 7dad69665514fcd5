#include "report/summary/result_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/evidence/experiments.hpp"

namespace truepeak::report {

namespace {

std::string tiles_text(const std::optional<core::KernelTile>& tile, const core::Work& work, int sms) {
  if (!tile || !work.shape) return "the library does not say which tiles it uses";
  const core::Tiling tiling = tiling_of(*tile, *work.shape, work.batch);
  return fmt::format("{:.0f} tile{} of {}x{}{} in {:.2f} waves", tiling.tiles, tiling.tiles == 1 ? "" : "s",
                     tiling.rows, tiling.columns,
                     tiling.splits > 1 ? fmt::format(" (k split in {})", tiling.splits) : "", tiling.tiles / sms);
}

std::string no_better_text(int others_timed) {
  if (others_timed == 0) return "unknown, since no other kernel was timed";
  return fmt::format("the default is the fastest of {} kernels timed", others_timed + 1);
}

// Of the two steps about a slow kernel, only this one can be won back.
bool is_first_picks_loss(const core::Step& step) {
  return step.cause == core::Cause::slow_kernel && step.recoverable > 0;
}

// Where something can be changed, that matters more than the roof of the memory or the power limit.
const core::Step* main_loss(const core::Ledger& ledger) {
  using enum core::Cause;
  const core::Step* worst = nullptr;
  for (const core::Step& step : ledger.steps) {
    const bool changeable = step.cause == quantization || step.cause == alignment || is_first_picks_loss(step) ||
                            step.cause == launch_overhead;
    if (changeable && step.change() < (worst != nullptr ? worst->change() : -0.1)) worst = &step;
  }
  return worst != nullptr && ledger.verdict == core::Verdict::limited ? worst : largest_loss(ledger);
}

// What another of the library's proposals gains; "?" if none was timed.
std::string best_cell(const core::Result& result) {
  if (!result.ledger) return "?";
  const auto& steps = result.ledger->steps;
  if (const auto step = std::ranges::find_if(steps, is_first_picks_loss); step != steps.end())
    return fmt::format("{:+.0f}%", 100 * step->recoverable / (1 - step->recoverable));
  const auto runs = core::experiments_in(result.measured()->details);
  return runs && runs->other_proposals_timed > 0 && !runs->best ? "0%" : "?";
}

std::string main_loss_text(const core::Result& result) {
  const core::Step* step = result.ledger ? main_loss(*result.ledger) : nullptr;
  return step != nullptr ? fmt::format("{} {:.0f}%", id_of(step->cause), -100 * step->change()) : "";
}

std::string rate_cell(double rate) { return rate < core::giga ? "<0.001" : core::format_number(rate / core::tera); }

bool has_cold_calls(std::span<const core::Result* const> results) {
  return std::ranges::any_of(results, [](const auto* each) { return each->measured()->cold.has_value(); });
}

// The unit of the column of rates, which may hold both kinds.
std::string rate_heading(std::span<const core::Result* const> results) {
  const auto integers = std::ranges::count(results, core::Metric::tensor_int8, &core::Result::metric);
  if (integers == 0) return "TFLOPS";
  return integers < std::ssize(results) ? "T(FL)OPS" : "TOPS";
}

}  // namespace

Facts kernel_facts(const core::Result& result, int sms) {
  const auto runs = core::experiments_in(result.measured()->details);
  const core::Work work = core::work_of(result);
  if (!runs || !result.metric || !work.shape) return {};
  const double rank = result.measured()->details.at("algorithm_rank");
  Facts facts{{rank == 1 ? "default" : fmt::format("kernel {}", rank), tiles_text(runs->tile, work, sms)}};
  if (runs->best) {
    const double rate = amount_of(work, *result.metric).value() / runs->best->seconds;
    facts.push_back({"fastest", fmt::format("{}; {} in a burst", tiles_text(runs->best->tile, work, sms),
                                            core::format_quantity(rate, result.metric))});
  } else if (rank == 1 && runs->other_proposals_timed) {
    facts.push_back({"fastest", no_better_text(*runs->other_proposals_timed)});
  }
  return facts;
}

Table shapes_table(std::span<const core::Result* const> results,
                   Cell (*loss_cell)(const core::Result&, const std::string&)) {
  Table table{{{"Shape"},
               {"Format"},
               {"Layout"},
               {"Time", true},
               {rate_heading(results), true},
               {"Tuned", true},
               {"Main loss"}}};
  constexpr std::ptrdiff_t cold_column = 5;
  const bool with_cold = has_cold_calls(results);
  if (with_cold) table.columns.insert(table.columns.begin() + cold_column, {"Cold", true});
  for (const core::Result* result : results) {
    const core::Work work = core::work_of(*result);
    if (!work.shape) continue;
    const double rate = main_value(*result);
    const std::string goal = core::text_in(result->params, "fastest");
    table.rows.push_back({shape_text(*work.shape, work.batch) + (goal.empty() ? "" : ", fastest " + goal),
                          result->id.substr(result->id.find('.') + 1), std::string(id_of(work.layout)),
                          core::format_seconds(work.shape->operations() * static_cast<double>(work.batch) / rate),
                          rate_cell(rate), best_cell(*result), loss_cell(*result, main_loss_text(*result))});
    if (!with_cold) continue;
    const auto& cold = result->measured()->cold;
    table.rows.back().insert(table.rows.back().begin() + cold_column,
                             cold ? rate_cell(core::cold_figure(*cold).fastest) : "-");
  }
  return table;
}

std::string shapes_key(std::span<const core::Result* const> results) {
  return fmt::format(
      "{}Tuned is the gain from the library's fastest kernel over its default one, or ? if the others were not timed.",
      has_cold_calls(results) ? "Cold is the rate of the fastest single call with an empty cache. " : "");
}

std::string shape_text(core::Shape shape, std::uint64_t batch) {
  return (batch > 1 ? fmt::format("{} x ", batch) : "") + to_string(shape);
}

}  // namespace truepeak::report
