#include "report/summary/ledger_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/records/workload_ids.hpp"
#include "report/summary/gemm_view.hpp"
#include "report/summary/suite_view.hpp"

namespace truepeak::report {
namespace {

std::string figure_text(const core::Figure& figure, const core::Result& result) {
  std::string line = fmt::format("{} +/- {:.1f}%", result.text_of(figure.value), 100 * figure.spread);
  if (figure.clock_mhz) line += fmt::format(" at {:.0f} MHz", *figure.clock_mhz);
  if (figure.power_w) line += fmt::format(", {:.0f} W", *figure.power_w);
  if (figure.drift) line += fmt::format("; drift {:+.1f}% in {:.0f} s", 100 * *figure.drift, figure.seconds);
  return line;
}

std::string in_six_letters(double rate) {
  if (rate <= 0 || rate >= 0.01) return core::format_number(rate);
  return rate < 0.001 ? "<0.001" : fmt::format("{:.4f}", rate);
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
  if (params.contains("fastest")) title += ", fastest " + std::get<std::string>(params.at("fastest"));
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
  for (const auto& [key, name] :
       {std::pair{"pageable_rate", "pageable"}, std::pair{"queued_launch_seconds", "queued"}}) {
    if (measured.details.contains(key))
      facts.push_back({name, core::format_quantity(measured.details.at(key), result.metric)});
  }
  std::ranges::move(workload_facts(result), std::back_inserter(facts));
  if (device.gpu) std::ranges::move(kernel_facts(result, device.gpu->sms), std::back_inserter(facts));
  return facts;
}

std::string step_lines(std::span<const core::Step> steps, std::string_view start, core::Scale scale) {
  std::string lines =
      fmt::format("\n  {:<25}{:>7} {}\n", start, core::format_number(steps.front().from / scale.factor), scale.name);
  for (const core::Step& step : steps) {
    const std::string lead = fmt::format("  {:<18}{:>7}{:>7}  ", id_of(step.cause), change_text(step),
                                         in_six_letters(step.to / scale.factor));
    lines += wrap(lead, step.cause == core::Cause::unexplained ? "" : step.evidence, lead.size());
  }
  return lines;
}

std::string candidate_lines(const core::Ledger& ledger) {
  std::string lines;
  for (const core::Candidate& candidate : ledger.candidates) {
    lines += wrap(fmt::format("  Perhaps {}: ", id_of(candidate.cause)), candidate.check + ".", 4);
  }
  return lines;
}

std::string render_ledger(const core::Result& result, const core::Device& device, const Style& style) {
  const core::Measured& measured = *result.measured();
  const core::Unit unit = result.unit();
  std::string text = fmt::format("{}: {}", title_of(result.id, result.params),
                                 result.text_of(core::main_figure(measured, unit).value));
  if (result.ledger) text += ", " + paint(id_of(result.ledger->verdict), result.ledger->verdict, style);
  text += "\n";
  for (const Fact& fact : facts_of(result, device)) text += wrap(fmt::format("  {:<11}", fact.name), fact.text, 13);
  if (!result.ledger) return text;

  const auto& steps = result.ledger->steps;
  if (!steps.empty()) text += step_lines(steps, "peak", result.scale(steps.front().from));
  const bool in_range = result.ledger->verdict == core::Verdict::healthy && result.ledger->healthy_from;
  if (in_range || !result.ledger->candidates.empty() || !result.ledger->advice.empty()) text += "\n";
  if (in_range)
    text += fmt::format("  Healthy devices give at least {} here.\n", result.text_of(*result.ledger->healthy_from));
  text += candidate_lines(*result.ledger);
  for (const std::string& advice : result.ledger->advice) text += wrap("  ", advice, 4);
  return text;
}

}  // namespace truepeak::report
