#include "report/terminal/parts.hpp"

#include <fmt/core.h>

#include "report/summary/result_summary.hpp"

namespace truepeak::report {

namespace {

std::string in_six_letters(double rate) {
  if (rate >= core::mega - 1) return core::format_number(rate / core::mega) + "M";
  if (rate <= 0 || rate >= 0.01) return core::format_number(rate);
  return rate < 0.001 ? "<0.001" : fmt::format("{:.4f}", rate);
}

}  // namespace

std::string opening_lines(std::string_view subject, std::string_view word, core::Verdict verdict,
                          std::string_view answer, const Style& style) {
  std::string line = wrap(fmt::format("{}: {}.", subject, word));
  if (!answer.empty() && line.size() + answer.size() <= line_width) line.back() = ' ';
  line.replace(line.rfind(word), word.size(), paint(word, verdict, style));
  return answer.empty() ? line : line + wrap("", answer, 0);
}

std::string step_lines(std::span<const core::Step> steps, std::string_view start, core::Scale scale) {
  if (steps.empty()) return {};
  std::string lines =
      fmt::format("\n  {:<25}{:>7} {}\n", start, in_six_letters(steps.front().from / scale.factor), scale.name);
  for (const core::Step& step : steps) {
    const std::string lead = fmt::format("  {:<18}{:>7}{:>7}  ", id_of(step.cause), change_text(step),
                                         in_six_letters(step.to / scale.factor));
    lines += wrap(lead, step.cause == core::Cause::unexplained ? "" : step.evidence, lead.size());
  }
  return lines;
}

std::string advice_lines(const core::Ledger& ledger, std::string_view said) {
  std::string lines;
  for (const std::string& advice : ledger.advice) {
    if (said.find(advice) == std::string_view::npos) lines += wrap("  ", advice, 4);
  }
  for (const core::Candidate& candidate : ledger.candidates) lines += wrap("  ", candidate_sentence(candidate), 4);
  return lines.empty() ? lines : "\n" + lines;
}

std::string render_ledger(const core::Result& result, const core::Device& device, std::string_view said,
                          const Style& style) {
  std::string text = fmt::format("{}: {}", title_of(result.id, result.params), result.text_of(main_value(result)));
  if (result.ledger) text += ", " + paint(id_of(result.ledger->verdict), result.ledger->verdict, style);
  text += "\n";
  for (const Fact& fact : facts_of(result, device)) text += wrap(fmt::format("  {:<11}", fact.name), fact.text, 13);
  if (!result.ledger) return text;

  core::Ledger ledger = *result.ledger;
  if (ledger.verdict == core::Verdict::healthy && ledger.healthy_from)
    ledger.advice.push_back(
        fmt::format("Healthy devices give at least {} here.", result.text_of(*ledger.healthy_from)));
  if (!ledger.steps.empty()) text += step_lines(ledger.steps, "peak", result.scale(ledger.steps.front().from));
  return text + advice_lines(ledger, said);
}

}  // namespace truepeak::report
