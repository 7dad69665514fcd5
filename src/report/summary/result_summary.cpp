#include "report/summary/result_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/summary/workload_summary.hpp"

namespace truepeak::report {
namespace {

std::string figure_text(const core::Figure& figure, const core::Result& result) {
  std::string line = fmt::format("{} +/- {:.1f}%", result.text_of(figure.value), 100 * figure.spread);
  if (figure.clock_mhz) line += fmt::format(" at {:.0f} MHz", *figure.clock_mhz);
  if (figure.power_w) line += fmt::format(", {:.0f} W", *figure.power_w);
  if (figure.drift) line += fmt::format("; drift {:+.1f}% in {:.0f} s", 100 * *figure.drift, figure.seconds);
  return line;
}

}  // namespace

std::string title_of(const std::string& id, const core::Params& params) {
  std::string title = id;
  if (const std::string problem = problem_of(params); core::is_workload(id) && !problem.empty())
    title += ", " + problem;
  for (const char* name : {"shape", "batch", "calls", "size", "layout", "data", "host_memory"}) {
    if (!params.contains(name)) continue;
    if (const auto* text = std::get_if<std::string>(&params.at(name))) {
      if (*text != "random" && *text != "nt") title += ", " + *text;
    } else if (const auto number = std::get<std::uint64_t>(params.at(name)); name == std::string_view("size")) {
      title += ", " + core::format_bytes(static_cast<double>(number));
    } else if (number > 1) {
      title += fmt::format(", {} {}", name, number);
    }
  }
  // The figure that follows a title is never that of a cold cache.
  if (const std::string goal = core::text_in(params, "fastest"); !goal.empty() && goal != "cold")
    title += ", fastest " + goal;
  return printable(title);
}

std::string change_text(const core::Step& step) {
  const double percent = std::round(1000 * step.change()) / 10 + 0.0;  // the sum turns -0 into 0
  return percent < 1000 ? fmt::format("{:+.1f}%", percent) : fmt::format("x{:.0f}", step.to / step.from);
}

Facts facts_of(const core::Result& result, const core::Device& device) {
  const core::Measured& measured = *result.measured();
  Facts facts{{"burst", figure_text(core::burst_figure(measured.burst, result.unit()), result)}};
  if (measured.sustained)
    facts.push_back({"sustained", figure_text(core::sustained_figure(*measured.sustained, result.unit()), result)});
  if (measured.cold) {
    const core::ColdFigure cold = core::cold_figure(*measured.cold);
    const char* won =
        core::text_in(result.params, "fastest") == "cold" ? ". This shape won the search by that method" : "";
    facts.push_back(
        {"cold cache", fmt::format("{} in the fastest of {} single calls; the median is {}{}",
                                   result.text_of(cold.fastest), cold.calls, result.text_of(cold.median), won)});
  }
  for (const auto& [key, name] :
       {std::pair{"pageable_rate", "pageable"}, std::pair{"queued_launch_seconds", "queued"}}) {
    if (measured.details.contains(key))
      facts.push_back({name, core::format_quantity(measured.details.at(key), result.metric)});
  }
  std::ranges::move(workload_facts(result), std::back_inserter(facts));
  if (device.gpu) std::ranges::move(kernel_facts(result, device.gpu->sms), std::back_inserter(facts));
  return facts;
}

const core::Step* largest_loss(const core::Ledger& ledger, bool below_the_roof) {
  auto first = std::ranges::find(ledger.steps, core::Cause::memory_bound, &core::Step::cause);
  first = below_the_roof && first != ledger.steps.end() ? std::next(first) : ledger.steps.begin();
  const auto step = std::ranges::min_element(first, ledger.steps.end(), {}, &core::Step::change);
  return step != ledger.steps.end() && step->change() <= -0.01 ? &*step : nullptr;
}

std::string loss_text(const core::Result& result) {
  if (!result.ledger) return {};
  const core::Step* loss = largest_loss(*result.ledger, result.roofline.has_value());
  if (loss == nullptr) return {};
  // A board that beats the typical ceiling has lost only what is left of it.
  const double end =
      loss->cause == core::Cause::practical_ceiling ? std::max(loss->to, result.ledger->steps.back().to) : loss->to;
  const double lost = 1 - end / loss->from;
  return lost >= 0.01 ? fmt::format("{} {:.0f}%", row_of(loss->cause).label, 100 * lost) : "";
}

std::optional<double> limit_of(const core::Result& result) {
  return result.roofline ? result.roofline->roof : result.peak;
}

std::string short_title(const core::Result& result) {
  if (result.params.contains("layout")) return title_of(result.id, result.params);
  return core::is_workload(result.id) ? without_trailing_spaces(result.id + " " + problem_of(result.params))
                                      : result.id;
}

core::Verdict verdict_on(const core::Result& result) {
  return result.ledger ? result.ledger->verdict : core::Verdict::unknown;
}

double main_value(const core::Result& result) { return core::main_figure(*result.measured(), result.unit()).value; }

Cell loss_cell(const core::Result& result, const std::string& loss) {
  const Mark mark = mark_of_trouble(verdict_on(result));
  return {mark == Mark::none ? loss : loss + "!", mark};
}

std::string candidate_sentence(const core::Candidate& candidate) {
  return fmt::format("Possible cause ({}): {}.", id_of(candidate.cause), candidate.check);
}

}  // namespace truepeak::report
