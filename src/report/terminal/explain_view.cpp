// The output of `explain`.

#include <fmt/core.h>

#include "report/summary/answer.hpp"
#include "report/summary/explain_summary.hpp"
#include "report/terminal/parts.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::report {
namespace {

using core::Reported;

std::string headline_of(const Reported& result, const std::string& answer, const Style& style) {
  const std::string figure = result.value ? ", " + reported_figure(result) : "";
  return opening_lines(reported_subject(result) + figure, id_of(result.ledger.verdict), result.ledger.verdict, answer,
                       style);
}

std::string in_full(const Reported& result, const Style& style) {
  const std::string answer = answer_on(result.ledger);
  const auto [steps, start, scale] = shown_steps(result);
  return headline_of(result, answer, style) + step_lines(steps, start, scale) + advice_lines(result.ledger, answer);
}

// A line for each, then one ledger for each story, gravest first.
std::string overview(std::span<const Reported> results, const Style& style) {
  std::string text;
  for (const Reported& result : results) text += headline_of(result, "", style);
  for (const Reported* result : distinct_stories(results)) text += "\n" + in_full(*result, style);
  return text + fmt::format("\n--verbose prints all {} ledgers.\n", results.size());
}

}  // namespace

std::string render(const core::Explanation& explanation, const Style& style) {
  std::string text;
  if (const std::size_t count = explanation.results.size(); count > 1) {
    const core::Verdict gravest = core::gravest_of(explanation.results);
    const std::string answer = fmt::format("{} Each result follows.", answer_to(gravest));
    text = opening_lines(fmt::format("{} results", count), id_of(gravest), gravest, answer, style);
  }
  if (explanation.results.size() > most_ledgers && !style.all_ledgers) {
    text += "\n" + overview(explanation.results, style);
  } else {
    for (const Reported& result : explanation.results) text += (text.empty() ? "" : "\n") + in_full(result, style);
  }
  return text + note_lines(explanation.notes);
}

}  // namespace truepeak::report
