#include "report/ledger_view.hpp"

#include <fmt/format.h>

#include <cmath>

namespace truepeak::report {
namespace {

std::string title_of(const core::Result& result) {
  std::string title = result.id;
  for (const auto& [name, value] : result.params) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) {
      if (name == "size") title += ", " + core::format_bytes(static_cast<double>(std::get<std::uint64_t>(value)));
    } else if (name != "format" && *text != "random") {
      title += ", " + *text;
    }
  }
  return printable(title);
}

std::string figure_line(std::string_view name, const core::Figure& figure, const core::Result& result) {
  std::string line = fmt::format("  {:<11}{} +/- {:.1f}%", name, core::format_quantity(figure.value, result.metric),
                                 100 * figure.spread);
  if (figure.clock_mhz) line += fmt::format(" at {:.0f} MHz", *figure.clock_mhz);
  if (figure.power_w) line += fmt::format(", {:.0f} W", *figure.power_w);
  if (figure.drift) line += fmt::format("; drift {:+.1f}% in {:.0f} s", 100 * *figure.drift, figure.seconds);
  return line + "\n";
}

std::string comparison_lines(const core::Result& result) {
  const core::Details& details = result.measured()->details;
  std::string lines;
  for (const auto& [key, name] :
       {std::pair{"pageable_rate", "pageable"}, std::pair{"queued_launch_seconds", "queued"}}) {
    if (details.contains(key))
      lines += fmt::format("  {:<11}{}\n", name, core::format_quantity(details.at(key), result.metric));
  }
  return lines;
}

std::string step_lines(const core::Ledger& ledger, const core::Result& result) {
  if (ledger.steps.empty()) return {};
  const double peak = ledger.steps.front().from;
  const core::Scale scale = core::scale_for(result.metric, peak);
  std::string lines = fmt::format("\n  {:<25}{:>7} {}\n", "peak", core::format_number(peak / scale.factor), scale.name);
  for (const core::Step& step : ledger.steps) {
    const double percent = std::round(1000 * step.change()) / 10 + 0.0;  // the sum turns -0 into 0
    const std::string lead = fmt::format("  {:<18}{:>+6.1f}%{:>7}  ", id_of(step.cause), percent,
                                         core::format_number(step.to / scale.factor));
    lines += wrap(lead, step.cause == core::Cause::unexplained ? "" : step.evidence, lead.size());
  }
  return lines;
}

}  // namespace

std::string render_ledger(const core::Result& result, const Style& style) {
  const core::Measured& measured = *result.measured();
  const core::Unit unit = core::unit_of(result.metric);
  std::string text = fmt::format("{}: {}", title_of(result),
                                 core::format_quantity(core::main_figure(measured, unit).value, result.metric));
  if (result.ledger) text += ", " + paint(id_of(result.ledger->verdict), result.ledger->verdict, style);
  text += "\n" + figure_line("burst", core::burst_figure(measured.burst, unit), result);
  if (measured.sustained) text += figure_line("sustained", core::sustained_figure(*measured.sustained, unit), result);
  text += comparison_lines(result);
  if (!result.ledger) return text;

  text += step_lines(*result.ledger, result);
  if (!result.ledger->candidates.empty() || !result.ledger->advice.empty()) text += "\n";
  for (const core::Candidate& candidate : result.ledger->candidates) {
    text += wrap(fmt::format("  Perhaps {}: ", id_of(candidate.cause)), candidate.check + ".", 4);
  }
  for (const std::string& advice : result.ledger->advice) text += wrap("  ", advice, 4);
  return text;
}

}  // namespace truepeak::report
