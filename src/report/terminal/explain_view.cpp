// The output of `explain`.

#include <fmt/core.h>

#include "report/summary/explain_summary.hpp"
#include "report/summary/ledger_view.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::report {
namespace {

using core::Reported;

std::string headline_of(const Reported& result, const Style& style) {
  const std::string figure = result.value ? reported_figure(result) + ", " : "";
  const std::string verdict(id_of(result.ledger.verdict));
  std::string line = wrap(fmt::format("{}: {}{}", reported_subject(result), figure, verdict));
  return line.replace(line.rfind(verdict), verdict.size(), paint(verdict, result.ledger.verdict, style));
}

std::string in_full(const Reported& result, const Style& style) {
  const core::Ledger& ledger = result.ledger;
  std::string text = headline_of(result, style);
  const auto [steps, start, scale] = shown_steps(result);
  if (!steps.empty()) text += step_lines(steps, start, scale);
  if (!steps.empty() && !ledger.advice.empty()) text += "\n";
  for (const std::string& advice : ledger.advice) text += wrap("  ", advice, 4);
  return text + candidate_lines(ledger);
}

// A line for each, then one ledger for each story, gravest first.
std::string overview(std::span<const Reported> results, const Style& style) {
  std::string text;
  for (const Reported& result : results) text += headline_of(result, style);
  for (const Reported* result : distinct_stories(results)) text += "\n" + in_full(*result, style);
  return text + fmt::format("\n--verbose prints all {} ledgers.\n", results.size());
}

}  // namespace

std::string render(const core::Explanation& explanation, const Style& style) {
  std::string text;
  if (explanation.results.size() > most_ledgers && !style.all_ledgers) {
    text = overview(explanation.results, style);
  } else {
    for (const Reported& result : explanation.results) text += (text.empty() ? "" : "\n") + in_full(result, style);
  }
  return text + note_lines(explanation.notes);
}

}  // namespace truepeak::report
