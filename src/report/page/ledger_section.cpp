#include <fmt/core.h>

#include "report/page/composing.hpp"
#include "report/summary/result_summary.hpp"

namespace truepeak::report {

Highlight highlight_of(std::string label, double value, core::Scale scale, std::string remark) {
  return {std::move(label), core::format_number(value / scale.factor), std::string(scale.name), std::move(remark)};
}

std::string loss_sentence(const core::Step* loss, std::string_view lead) {
  if (loss == nullptr) return {};
  const double percent = -100 * loss->change();
  if (loss->cause == core::Cause::unexplained) return fmt::format(" {}: {:.0f}% is unexplained.", lead, percent);
  return fmt::format(" {}: {} costs {:.0f}%; {}.", lead, id_of(loss->cause), percent, loss->evidence);
}

Section ledger_section(std::string title, const core::Ledger& ledger, Waterfall waterfall) {
  Section section{.title = std::move(title), .verdict = verdict_cell(ledger.verdict)};
  if (!waterfall.steps.empty()) section.blocks.emplace_back(std::move(waterfall));
  for (const std::string& advice : ledger.advice) section.blocks.emplace_back(Paragraph{advice});
  List guesses;
  for (const core::Candidate& candidate : ledger.candidates) guesses.items.push_back(candidate_sentence(candidate));
  section.blocks.emplace_back(std::move(guesses));
  return section;
}

}  // namespace truepeak::report
