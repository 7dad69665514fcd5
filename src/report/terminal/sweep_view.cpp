#include <fmt/core.h>

#include "report/summary/sweep_summary.hpp"
#include "report/terminal/parts.hpp"

namespace truepeak::report {
namespace {

std::string curve_text(const core::Swept& swept, const Style& style) {
  const SweepSummary summary(swept);
  std::string text = "\n" + draw(summary.plot()) + "\n";
  const auto& cliffs = swept.sweep.cliffs;
  for (std::size_t index = 0; index < cliffs.size(); ++index) {
    text += wrap(fmt::format("{}  ", cliff_letter(index)), summary.finding(cliffs[index]), 3);
    const std::string details = summary.details(cliffs[index], style.all_ledgers);
    if (!details.empty()) text += wrap("   ", details, 3);
  }
  if (const std::string roofs = table_text(summary.roofs()); !roofs.empty()) text += "\n" + roofs;
  text += (cliffs.empty() ? "" : "\n") + wrap("", summary.extremes(), 0);
  return style.all_ledgers ? text + "\n" + table_text(summary.points(swept.curve.size())) : text;
}

}  // namespace

std::string render_sweep(const core::DeviceRun& run, const core::Sweep& sweep, std::string_view device_title,
                         const Style& style) {
  const core::Swept swept(run, sweep);
  const bool has_curve = !swept.curve.empty();
  return wrap(fmt::format("{}: {}", device_title, sweep_subject(run, swept))) +
         (has_curve ? wrap("", sweep_answer(swept), 0) : "") + sweep_tally(run, swept) + "\n" +
         (has_curve ? curve_text(swept, style) : "") + paragraphs(sweep_remarks(run, swept));
}

}  // namespace truepeak::report
