// The output of `profile`.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/profile_summary.hpp"
#include "report/terminal/parts.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t few_operations = 5;
constexpr std::size_t many_operations = 40;
constexpr std::size_t most_listed_gpus = 32;

// Nothing without a body.
std::string under(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : "\n" + (heading.empty() ? "" : wrap("", heading, 0)) + body;
}

std::string step_opening(const std::string& subject, const core::ProfiledStep& step, const Style& style) {
  const core::Verdict verdict = step.ledger.verdict;
  const std::string word = as_sentence(std::string(id_of(verdict)));
  std::string line = wrap("", fmt::format("{}: {}. {}", subject, step_clause(step), word), 0);
  line.replace(line.rfind(word), word.size(), paint(word, verdict, style));
  const std::string terms = terms_of(step);
  return line + wrap("", answer_on(step.ledger), 0) + (terms.empty() ? "" : wrap("", terms, 0));
}

std::string fix_lines(std::size_t number, const core::Fix& fix) {
  const std::string lead = fmt::format("{}. ", number);
  const std::string indent(lead.size(), ' ');
  std::string text = wrap(lead, fix_sentences(fix), lead.size());
  // Code is never wrapped, so that it can be pasted.
  for (const std::string_view line : core::split(fix.code, '\n'))
    text += without_trailing_spaces(indent + "    " + printable(line)) + "\n";
  return text;
}

std::string added_time_lines(const core::ProfiledStep& step, const Style& style) {
  const auto& steps = step.ledger.steps;
  if (steps.empty()) return {};
  const auto line = [&](std::string_view name, const std::string& time, std::string_view remark) {
    const std::string lead = fmt::format("  {:<18}{:>7} {}  ", name, time, unit_of_parts(step.seconds));
    return wrap(lead, remark, lead.size());
  };
  std::string lines = line(at_the_peak, part_text(steps.front().from, step.seconds), peak_remark(step));
  for (const core::Step& each : steps) {
    const std::string added = added_text(each.to - each.from, step.seconds);
    if (added == part_text(0, step.seconds) && !style.all_ledgers) continue;
    lines += line(id_of(each.cause), added, each.cause == core::Cause::unexplained ? "" : each.evidence);
  }
  return lines + line(ledger_end(step), part_text(steps.back().to, step.seconds), "");
}

std::string operations_lines(const core::ProfiledStep& step, const Style& style) {
  const Table table =
      abridged(operations_table(step, style.all_ledgers), style.all_ledgers ? many_operations : few_operations);
  const bool judged = std::ranges::count(table.columns, "Attainable", &Column::title) > 0;
  return under(judged ? "The longest operations, with the time that this GPU could attain:" : "The longest operations:",
               table_text(table, style, "  "));
}

std::string step_details(const core::ProfiledStep& step, const Style& style) {
  std::string text = under("", table_text(fixes_table(step), style, "  "));
  for (std::size_t index = 0; index < step.fixes.size(); ++index)
    text += "\n" + fix_lines(index + 1, step.fixes[index]);
  text += under("Where the time goes. " + source_sentence(step), added_time_lines(step, style));
  text += advice_lines(with_further_advice(step)) + operations_lines(step, style);
  text += under("The same step on other boards:", table_text(boards_table(step), style, "  "));
  std::string unjudged;
  for (const std::string& sentence : unjudged_sentences(step)) unjudged += wrap("  ", sentence, 4);
  return text + under("What could not be judged:", unjudged);
}

std::string devices_lines(const core::Profile& profile, const Style& style) {
  const std::size_t count = profile.devices.size();
  const std::size_t shown = style.all_ledgers ? count : std::min(count, most_listed_gpus);
  return under(why_it_leads(profile) + (style.all_ledgers ? "" : " --verbose shows each in full."),
               table_text(abridged(devices_table(profile), shown), style, "  ") +
                   (shown < count ? fmt::format("  ...and {} more.\n", count - shown) : ""));
}

}  // namespace

std::string render(const core::Profile& profile, const Style& style) {
  const bool several = profile.devices.size() > 1;
  const auto opening = [&](const core::ProfiledDevice& device) {
    return step_opening(several ? device.name + ", " + label_among(profile, device) : device.name, device.step, style);
  };
  const core::ProfiledDevice& leader = leading_device(profile);
  std::string text =
      opening(leader) + (several ? devices_lines(profile, style) : "") + step_details(leader.step, style);
  for (const core::ProfiledDevice& other : profile.devices) {
    if (style.all_ledgers && &other != &leader) text += "\n" + opening(other) + step_details(other.step, style);
  }
  return text + note_lines(profile.notes);
}

}  // namespace truepeak::report
