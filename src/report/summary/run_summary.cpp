#include "report/summary/run_summary.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.hpp"
#include "core/catalog/peaks.hpp"
#include "core/records/result.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "report/summary/result_summary.hpp"
#include "report/summary/workload_summary.hpp"

namespace truepeak::report {
namespace {

using core::Result;
using core::Verdict;

// A format that the board or the library never had is no news.
bool was_skipped(const Result& result) {
  const bool never_had = result.id == "gemm.fp8.acc16" ||
                         (result.metric && is_compute(*result.metric) && !result.peak && !core::is_workload(result.id));
  return result.unavailable() && !never_had;
}

// A workload that is skipped goes by its id, since all its results are.
std::string name_among_gaps(const Result& result) {
  if (result.params.contains("layout")) return title_of(result.id, result.params);
  const std::string problem = result.failed() ? problem_of(result.params) : core::text_in(result.params, "matrix");
  return core::is_workload(result.id) && !problem.empty() ? result.id + " " + problem : result.id;
}

std::ptrdiff_t count_skipped(const core::DeviceRun& run) {
  std::set<std::string> names;
  for (const Result& result : run.results) {
    if (was_skipped(result)) names.insert(name_among_gaps(result));
  }
  return std::ssize(names);
}

// A check-up takes a burst of each benchmark first, and then its long load.
std::string unfinished_text(const core::DeviceRun& run) {
  const bool loaded = std::ranges::any_of(
      run.results, [](const Result& each) { return each.measured() != nullptr && each.measured()->sustained; });
  return loaded ? "The run was stopped, so not all that was asked for was tested under a long load."
                : fmt::format("The run was stopped, so nothing after {} was tested, and nothing under a long load.",
                              run.results.back().id);
}

// The share of its peak that a result reached. One without a peak comes after all others.
double share_kept(const Result& result) {
  if (!result.ledger || result.ledger->steps.empty()) return HUGE_VAL;
  return result.ledger->steps.back().to / result.ledger->steps.front().from;
}

// As a clause. A ledger that another version saved has only its advice to go by.
std::string why_unjudged(const core::Ledger& ledger) {
  std::string why =
      ledger.open_question.empty() && !ledger.advice.empty() ? ledger.advice.front() : ledger.open_question;
  if (why.ends_with('.')) why.pop_back();
  if (why.empty()) return "no reason was saved";
  why.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(why.front())));
  return why;
}

}  // namespace

bool has_several_gpus(const core::AnyRun& run) {
  return std::ranges::count_if(devices_of(run), [](const auto* each) { return each->device.gpu.has_value(); }) > 1;
}

std::string device_title(const core::Device& device, bool one_of_several) {
  if (device.cpu) return fmt::format("{} ({} cores, {})", device.name, device.cpu->cores, device.cpu->instruction_set);
  return one_of_several && device.gpu ? fmt::format("GPU {}, {}", device.gpu->ordinal, device.name) : device.name;
}

std::ptrdiff_t count_measured(const core::DeviceRun& run) {
  return std::ranges::count_if(run.results, [](const Result& result) { return result.measured() != nullptr; });
}

bool has_failures(const core::DeviceRun& run) { return std::ranges::any_of(run.results, &Result::failed); }

std::string tally_of(const core::DeviceRun& run) {
  const auto measured = count_measured(run);
  const auto also = [](std::ptrdiff_t count, const char* what) {
    return count > 0 ? fmt::format("; {} {}", count, what) : "";
  };
  return fmt::format("{} measured and verified in {:.0f} s{}{}.", count_of(measured, "result"),
                     std::max(run.seconds, 1.0), also(std::ranges::count_if(run.results, &Result::failed), "failed"),
                     also(count_skipped(run), "skipped"));
}

std::pair<Verdict, double> gravity_of(const Result& result) { return {verdict_on(result), share_kept(result)}; }

const Result* most_telling(const core::DeviceRun& run) {
  const Result* telling = nullptr;
  for (const Result& result : run.results) {
    if (share_kept(result) < HUGE_VAL && (telling == nullptr || gravity_of(result) < gravity_of(*telling)))
      telling = &result;
  }
  return telling;
}

const Result* headline_result(const core::DeviceRun& run) {
  const auto metric = run.device.gpu ? core::headline_metric(core::identify(run.device)) : std::nullopt;
  if (!metric) return nullptr;
  const auto found = std::ranges::find(run.results, id_of(*metric), &Result::id);
  return found != run.results.end() && found->ledger && found->peak ? &*found : nullptr;
}

std::string headline_sentence(const Result& headline, const core::Device& device) {
  const core::Metric metric = headline.metric.value();
  const auto in_fp4 = core::peak(core::identify(device), core::Metric::sparse_fp4);
  const std::string figure =
      fmt::format("{}, for {}{}", headline.text_of(headline.peak.value()), core::upper_case(format_of(metric)),
                  is_sparse(metric) ? " on sparse matrices" : "");
  const std::string box =
      in_fp4 ? fmt::format("{}, for FP4 on sparse matrices, which truepeak cannot measure. The next is {}",
                           core::format_quantity(*in_fp4, core::Metric::tensor_fp4), figure)
             : figure;
  const core::Measured& measured = *headline.measured();
  return fmt::format(
      "This GPU's headline peak is {}. It reached {} in a burst{}.", box,
      headline.text_of(core::burst_figure(measured.burst, headline.unit()).value),
      measured.sustained ? fmt::format(", and sustained {}", headline.text_of(main_value(headline))) : "");
}

std::string_view why_it_tells(const core::DeviceRun& run, const Result& telling) {
  if (verdict_on(telling) < Verdict::healthy) return "Most serious";
  const auto lost_more = [&](const Result& other) { return share_kept(other) < share_kept(telling); };
  return std::ranges::any_of(run.results, lost_more) ? "Largest gap with a verdict" : "Largest gap";
}

std::vector<const Result*> troubled_results(const core::DeviceRun& run) {
  std::vector<const Result*> troubled;
  for (const Result& result : run.results) {
    if (verdict_on(result) < Verdict::healthy) troubled.push_back(&result);
  }
  std::ranges::stable_sort(troubled, {}, [](const Result* result) { return verdict_on(*result); });
  return troubled;
}

std::vector<const Result*> distinct_troubles(const std::vector<const Result*>& troubled) {
  std::set<std::pair<Verdict, core::Cause>> seen;
  std::vector<const Result*> distinct;
  for (const Result* result : troubled) {
    const core::Step* loss = largest_loss(result->ledger.value());
    const core::Cause cause = loss != nullptr ? loss->cause : core::Cause::unexplained;
    if (distinct.size() < 3 && seen.emplace(verdict_on(*result), cause).second) distinct.push_back(result);
  }
  return distinct;
}

std::vector<std::string> sentences_by_reason(std::string_view label, const Reasons& reasons) {
  std::map<std::string, std::vector<std::string>> ids_of_reason;
  std::vector<std::string> in_order;
  for (const auto& [id, reason] : reasons) {
    std::vector<std::string>& ids = ids_of_reason[reason];
    if (ids.empty()) in_order.push_back(reason);
    if (ids.empty() || ids.back() != id) ids.push_back(id);
  }
  for (std::string& each : in_order)
    each = fmt::format("{} {}: {}.", label, fmt::join(ids_of_reason[each], ", "), each);
  return in_order;
}

std::vector<std::string> gaps_of(const core::DeviceRun& run, bool in_full) {
  Reasons failed;
  Reasons unavailable;
  Reasons unjudged;
  for (const Result& result : run.results) {
    const std::string name = name_among_gaps(result);
    if (result.failed()) failed.push_back({name, result.reason()});
    if (in_full ? result.unavailable() : was_skipped(result)) unavailable.push_back({name, result.reason()});
    if (!in_full && result.ledger && result.ledger->verdict == Verdict::unknown)
      unjudged.push_back({result.id, why_unjudged(*result.ledger)});
  }
  std::vector<std::string> gaps = sentences_by_reason("Failed", failed);
  std::ranges::move(sentences_by_reason("Skipped", unavailable), std::back_inserter(gaps));
  std::ranges::move(sentences_by_reason("No verdict on", unjudged), std::back_inserter(gaps));
  const auto untested = core::untested_parts(run);
  if (!untested.empty()) gaps.push_back(fmt::format("This run did not test {}.", fmt::join(untested, " or ")));
  if (run.cut_short && !has_failures(run) && !run.results.empty()) gaps.push_back(unfinished_text(run));
  return gaps;
}

std::string how_to_decide(const core::DeviceRun& run) {
  std::optional<std::string> command;
  for (const Result& result : run.results) {
    // Several open results take the whole check-up.
    if (result.ledger && result.ledger->command) command = command ? "truepeak" : *result.ledger->command;
  }
  if (verdict_of(run) != Verdict::unknown || (!command && !run.cut_short && core::untested_parts(run).empty()))
    return {};
  return fmt::format("To decide, run `{}` while nothing else uses the machine.", command.value_or("truepeak"));
}

std::vector<std::string> warnings_and_notes(const core::DeviceUse& run) {
  std::vector<std::string> sentences = warnings_of(run);
  sentences.insert(sentences.end(), run.notes.begin(), run.notes.end());
  return sentences;
}

std::vector<std::string> notes_on(const core::AnyRun& run) {
  std::vector<std::string> notes = info_of(run).notes;
  const auto* benchmarks = std::get_if<core::BenchmarkRun>(&run);
  if (benchmarks != nullptr && benchmarks->together && has_several_gpus(run))
    notes.insert(notes.begin(),
                 "The GPUs were loaded together, but took turns in the PCIe, latency and workload tests.");
  return notes;
}

}  // namespace truepeak::report
