// The table of `gemm`.

#include "report/summary/gemm_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/evidence/experiments.hpp"
#include "report/summary/results_table.hpp"

namespace truepeak::report {

namespace {

std::string tiles_text(const std::optional<core::KernelTile>& tile, const core::Work& work, int sms) {
  if (!tile) return "the library names no tiles";
  const core::Tiling tiling = tiling_of(*tile, work.shape.value(), work.batch);
  return fmt::format("{:.0f} tile{} of {}x{}{} in {:.2f} waves", tiling.tiles, tiling.tiles == 1 ? "" : "s",
                     tiling.rows, tiling.columns,
                     tiling.splits > 1 ? fmt::format(" (k split in {})", tiling.splits) : "", tiling.tiles / sms);
}

std::string no_better_text(int others_timed) {
  if (others_timed == 0) return "unknown: no other proposal was timed";
  return fmt::format("the same, of {} proposals timed", others_timed + 1);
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
  if (const auto step = std::ranges::find_if(steps, is_first_picks_loss); step != steps.end()) {
    // Of the whole call, whose launch stays.
    const double time_saved = steps.back().from * (1 / step->to - 1 / step->from);
    return fmt::format("{:+.0f}%", 100 * time_saved / (1 - time_saved));
  }
  const auto runs = core::experiments_in(result.measured()->details);
  return runs && runs->other_proposals_timed > 0 && !runs->best ? "0%" : "?";
}

std::string main_loss_cell(const core::Result& result) {
  const core::Step* step = result.ledger ? main_loss(*result.ledger) : nullptr;
  return step != nullptr ? fmt::format("{} {:.0f}%", id_of(step->cause), -100 * step->change()) : "";
}

// The unit of the column of rates, which may hold both kinds.
std::string rate_heading(const core::DeviceRun& run) {
  bool integers = false;
  bool floats = false;
  for (const core::Result& result : run.results) {
    if (result.measured() != nullptr) (result.metric == core::Metric::tensor_int8 ? integers : floats) = true;
  }
  return !integers ? "TFLOPS" : floats ? "T(FL)OPS" : "TOPS";
}

}  // namespace

Facts kernel_facts(const core::Result& result, int sms) {
  const auto runs = core::experiments_in(result.measured()->details);
  if (!runs || !result.metric) return {};
  const core::Work work = core::work_of(result);
  const double rank = result.measured()->details.at("algorithm_rank");
  Facts facts{{rank == 1 ? "first pick" : fmt::format("proposal {}", rank), tiles_text(runs->tile, work, sms)}};
  if (runs->best) {
    const double rate = amount_of(work, *result.metric).value() / runs->best->seconds;
    facts.push_back({"best pick", fmt::format("{}; {} in a burst", tiles_text(runs->best->tile, work, sms),
                                              core::format_quantity(rate, result.metric))});
  } else if (rank == 1 && runs->other_proposals_timed) {
    facts.push_back({"best pick", no_better_text(*runs->other_proposals_timed)});
  }
  return facts;
}

ShapeRow shape_headings(const core::DeviceRun& run) {
  return {"shape", "format", "layout", "time", rate_heading(run), "best", "main loss"};
}

ShapeRow shape_row(const core::Result& result) {
  const core::Work work = core::work_of(result);
  const double rate = core::main_figure(*result.measured(), core::Unit::operations_per_second).value;
  return {(work.batch > 1 ? fmt::format("{} x ", work.batch) : "") + to_string(work.shape.value()),
          printable(result.id.substr(result.id.find('.') + 1)),
          std::string(id_of(work.layout)),
          core::format_seconds(work.shape->operations() * static_cast<double>(work.batch) / rate),
          rate < core::giga ? "<0.001" : core::format_number(rate / core::tera),
          best_cell(result),
          main_loss_cell(result)};
}

std::string render_shapes(const core::DeviceRun& run, const Style& style) {
  std::vector<ShapeRow> rows{shape_headings(run)};
  for (const core::Result& result : run.results) {
    if (result.measured() == nullptr) continue;
    rows.push_back(shape_row(result));
    if (result.ledger && result.ledger->verdict < core::Verdict::healthy)
      rows.back().back() += paint(" !", result.ledger->verdict, style);
  }
  std::array<std::size_t, 7> widths{};
  for (const ShapeRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths.at(column) = std::max(widths.at(column), row.at(column).size());
  }
  std::string text;
  for (const ShapeRow& row : rows) {
    text += without_trailing_spaces(fmt::format("{:<{}}  {:<{}}  {:<{}}  {:>{}}  {:>{}}  {:>{}}  {}", row[0], widths[0],
                                                row[1], widths[1], row[2], widths[2], row[3], widths[3], row[4],
                                                widths[4], row[5], widths[5], row[6])) +
            "\n";
  }
  if (std::ranges::any_of(rows, [](const ShapeRow& row) { return row[5] == "?"; }))
    text += "'?': the gain of the library's other proposals is not known.\n";
  return text;
}

}  // namespace truepeak::report
