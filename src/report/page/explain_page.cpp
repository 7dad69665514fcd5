#include <fmt/core.h>

#include <algorithm>

#include "report/page/composing.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/explain_summary.hpp"
#include "report/summary/result_summary.hpp"

namespace truepeak::report {
namespace {

Section reported_section(const core::Reported& result, std::string title) {
  const auto [steps, start, scale] = shown_steps(result);
  return ledger_section(std::move(title), result.ledger,
                        {start, {steps.begin(), steps.end()}, result.value ? "result" : "explained", scale});
}

void describe_one(Page& page, const core::Reported& result) {
  page.title = reported_subject(result);
  page.headline = answer_to(result.ledger.verdict);
  if (result.value) page.headline += " The result is " + reported_figure(result) + ".";
  page.headline += loss_sentence(result.value ? largest_loss(result.ledger) : nullptr, "Largest step");
  if (result.metric || result.peak) {
    const auto add = [&](const char* label, std::optional<double> value) {
      if (value) page.highlights.push_back(highlight_of(label, *value, reported_scale(result, *value), ""));
    };
    add("Expected", result.expected);
    add(result.metric ? "Dense peak" : "At the peak", result.peak);
    if (!result.ledger.steps.empty()) add("The steps explain", result.ledger.steps.back().from);
    add("Result", result.value);
  }
  page.sections.push_back(reported_section(result, "The ledger"));
  page.sections.back().verdict = {};
}

void describe_several(Page& page, std::span<const core::Reported> results) {
  Table table{{{"Subject"}, {"Result", true}, {"Verdict"}}};
  std::vector<const core::Reported*> all;
  for (const core::Reported& result : results) all.push_back(&result);
  std::ranges::stable_sort(all, {}, [](const core::Reported* result) { return result->ledger.verdict; });
  std::size_t troubled = 0;
  for (const core::Reported* result : all) {
    table.rows.push_back({reported_subject(*result), reported_figure(*result), verdict_cell(result->ledger.verdict)});
    if (result->ledger.verdict < core::Verdict::healthy) ++troubled;
  }
  page.title = fmt::format("{} results", results.size());
  page.headline = fmt::format("{} {} of the results {} attention.", answer_to(core::gravest_of(results)), troubled,
                              troubled == 1 ? "needs" : "need");
  page.sections.push_back({"Results", {table}});
  for (const core::Reported* result : results.size() > most_ledgers ? distinct_stories(results) : all) {
    page.sections.push_back(
        reported_section(*result, reported_subject(*result) + (result->value ? ", " + reported_figure(*result) : "")));
  }
}

}  // namespace

Page page_of(const core::Explanation& explanation) {
  Page page{.kind = "Explanation"};
  page.verdict = verdict_cell(core::gravest_of(explanation.results));
  if (explanation.results.size() == 1) {
    describe_one(page, explanation.results.front());
  } else {
    describe_several(page, explanation.results);
  }
  page.sections.push_back({"Notes", {List{explanation.notes}}});
  return page;
}

}  // namespace truepeak::report
