// One device of `run` or `gemm`.

#include <fmt/core.h>

#include <algorithm>

#include "core/records/result.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "report/page/composing.hpp"
#include "report/summary/answer.hpp"
#include "report/summary/result_summary.hpp"
#include "report/summary/run_summary.hpp"
#include "report/summary/workload_summary.hpp"

namespace truepeak::report {
namespace {

using Results = std::vector<const core::Result*>;

constexpr std::size_t most_highlights = 5;
constexpr std::size_t most_folded_ledgers = 64;
// Any more may be cut short, so those in trouble then come first.
constexpr std::size_t most_in_given_order = 40;

Results measured_results(const core::DeviceRun& run) {
  Results results;
  for (const core::Result& result : run.results) {
    if (result.measured() != nullptr) results.push_back(&result);
  }
  if (results.size() > most_in_given_order)
    std::ranges::stable_sort(results, {},
                             [](const auto* each) { return std::min(verdict_on(*each), core::Verdict::healthy); });
  return results;
}

Results first_of_each_id(const Results& results, std::size_t most) {
  Results firsts;
  for (const core::Result* result : results) {
    if (firsts.size() < most && std::ranges::count(firsts, result->id, &core::Result::id) == 0)
      firsts.push_back(result);
  }
  return firsts;
}

Highlight result_highlight(std::string label, const core::Result& result, std::string remark) {
  return highlight_of(std::move(label), main_value(result), result.scale(main_value(result)), std::move(remark));
}

std::vector<Highlight> shape_highlights(Results results) {
  std::ranges::stable_sort(results, std::greater{}, [](const core::Result* each) { return main_value(*each); });
  std::vector<Highlight> highlights;
  const auto add = [&](const char* rank, const core::Result& result) {
    highlights.push_back(result_highlight(rank + result.id, result, core::text_in(result.params, "shape")));
  };
  for (const core::Result* result : first_of_each_id(results, most_highlights - 1))
    add(results.size() > 1 ? "fastest " : "", *result);
  if (results.size() > highlights.size()) add("slowest ", *results.back());
  return highlights;
}

// What people quote first, and then the others in their order.
std::vector<Highlight> benchmark_highlights(Results results) {
  constexpr auto quoted = std::to_array<std::string_view>(
      {"gemm.bf16", "gemm.fp8", "fp32", "memory.read", "pcie.h2d", "fft.1d", "spmv", "nbody", "solver.lu"});
  std::ranges::stable_sort(results, {}, [&](const core::Result* each) { return std::ranges::find(quoted, each->id); });
  std::vector<Highlight> highlights;
  for (const core::Result* result : first_of_each_id(results, most_highlights)) {
    const auto limit = limit_of(*result);
    highlights.push_back(result_highlight(short_title(*result), *result,
                                          limit ? fmt::format("{:.0f}% of the {}", 100 * main_value(*result) / *limit,
                                                              result->roofline ? "limit" : "peak")
                                                : ""));
  }
  return highlights;
}

// Under a low roof of the memory, the later steps would be too small to see beside the arithmetic's peak.
Waterfall waterfall_of(const core::Result& result, std::vector<core::Step> steps) {
  const bool from_roof = result.roofline && steps.size() > 1 && steps.front().cause == core::Cause::memory_bound;
  if (from_roof) steps.erase(steps.begin());
  return {from_roof ? "the memory's limit" : "peak", steps, result.measured()->sustained ? "sustained" : "burst",
          result.scale(steps.empty() ? 0 : steps.front().from)};
}

Section result_section(const core::Result& result, const core::Device& device) {
  Section section{fmt::format("{}: {}", title_of(result.id, result.params), result.text_of(main_value(result)))};
  if (result.ledger)
    section = ledger_section(section.title, *result.ledger, waterfall_of(result, result.ledger->steps));
  section.blocks.emplace_back(facts_of(result, device));
  return section;
}

Cell loss_with_verdict(const core::Result& result, const std::string& loss) {
  const Mark mark = mark_of_trouble(verdict_on(result));
  if (mark == Mark::none) return loss;
  return {fmt::format("{}{}{}", id_of(verdict_on(result)), loss.empty() ? "" : ": ", loss), mark};
}

Table results_table(const Results& results) {
  Table table{{{"Benchmark"}, {"Peak", true}, {"Burst", true}, {"Sustained", true}, {"Unit"}, {"Main loss"}}};
  for (const core::Result* result : results) {
    const core::Measured& measured = *result->measured();
    const core::Scale scale = result->scale(main_value(*result));
    const auto number = [&](double value) { return core::format_number(value / scale.factor); };
    const std::optional<double> limit = limit_of(*result);
    if (result->roofline) table.columns[1].title = "Peak or limit";
    table.rows.push_back({short_title(*result), limit ? number(*limit) : "",
                          number(core::burst_figure(measured.burst, result->unit()).value),
                          measured.sustained ? number(main_value(*result)) : "", std::string(scale.name),
                          loss_with_verdict(*result, loss_text(*result))});
  }
  return table;
}

// All of a few results; or else the one that the headline names, and the other troubles.
Results ledgers_to_show(const core::DeviceRun& run, const Results& results) {
  if (results.size() <= 2) return results;
  Results candidates = troubled_results(run);
  if (const core::Result* telling = most_telling(run)) candidates.insert(candidates.begin(), telling);
  return distinct_troubles(candidates);
}

}  // namespace

DevicePart results_part(const core::DeviceRun& run, core::RunKind kind) {
  const Results results = measured_results(run);
  DevicePart part{fmt::format("{} {}", answer_to(verdict_of(run)), tally_of(run)),
                  kind == core::RunKind::gemm ? shape_highlights(results) : benchmark_highlights(results)};
  if (const auto troubled = troubled_results(run).size(); troubled > 0)
    part.headline += fmt::format(" {} {} not healthy.", troubled, troubled == 1 ? "is" : "are");
  if (const core::Result* telling = most_telling(run); telling != nullptr && !has_failures(run)) {
    part.headline += loss_sentence(largest_loss(telling->ledger.value(), telling->roofline.has_value()),
                                   fmt::format("{}, {}", why_it_tells(run, *telling), short_title(*telling)));
  }

  const Results shown = ledgers_to_show(run, results);
  for (const core::Result* result : shown) part.sections.push_back(result_section(*result, run.device));
  if (const core::Result* headline = results.size() > 2 ? headline_result(run) : nullptr) {
    Section& section =
        part.sections.emplace_back(Section{"The headline peak", {Paragraph{headline_sentence(*headline, run.device)}}});
    if (std::ranges::count(shown, headline) == 0)
      section.blocks.emplace_back(waterfall_of(*headline, headline->ledger.value().steps));
  }
  part.sections.push_back({"Against the peak", {peak_bars(results)}});
  if (const Table speedups = speedups_table(run); !speedups.rows.empty())
    part.sections.push_back({"Against the CPU", {speedup_bars(run), speedups, Paragraph{speedups_key}}});
  part.sections.push_back({"Clock and power under load", sustained_plots(run)});
  part.sections.push_back({"Roofline", {roofline_plot(run)}});
  if (results.size() > shown.size())
    part.sections.push_back(
        kind == core::RunKind::gemm
            ? Section{"Results", {shapes_table(results, loss_with_verdict), Paragraph{shapes_key(results)}}}
            : Section{"Results", {results_table(results)}});
  for (const core::Result* result : std::span(results).first(std::min(results.size(), most_folded_ledgers))) {
    if (std::ranges::count(shown, result) > 0) continue;
    part.sections.emplace_back(result_section(*result, run.device)).shown = Shown::folded;
  }
  return part;
}

}  // namespace truepeak::report
