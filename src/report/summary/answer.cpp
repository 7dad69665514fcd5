#include "report/summary/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/subjects/device/device_verdict.hpp"
#include "report/summary/result_summary.hpp"
#include "report/summary/run_summary.hpp"

namespace truepeak::report {

namespace {

std::string answer_with(core::Verdict verdict, const std::vector<std::string>& sentences) {
  return without_trailing_spaces(fmt::format("{} {}", answer_to(verdict), fmt::join(sentences, " ")));
}

std::vector<std::string> what_to_do(const core::Ledger& ledger) {
  if (ledger.verdict == core::Verdict::healthy || !ledger.key_advice.empty()) return ledger.key_advice;
  if (!ledger.candidates.empty()) return {"Check the possible causes below, from the top."};
  if (!ledger.advice.empty()) return {"The reasons are below."};
  return {};
}

}  // namespace

std::string_view answer_to(core::Verdict verdict) {
  switch (verdict) {
    case core::Verdict::healthy: return "Nothing is wrong.";
    case core::Verdict::limited: return "Something that you can change is costing speed.";
    case core::Verdict::suspect: return "Something looks wrong.";
    case core::Verdict::impossible: return "This cannot be true, so check how the work was timed and counted.";
    case core::Verdict::unknown: break;
  }
  return "truepeak cannot tell whether anything is wrong.";
}

std::string answer_on(const core::Ledger& ledger) { return answer_with(ledger.verdict, what_to_do(ledger)); }

std::string answer_on(const core::DeviceRun& run) {
  const core::Verdict verdict = verdict_of(run);
  if (verdict == core::Verdict::healthy) return answer_with(verdict, {"These results need no action."});
  if (has_failures(run))
    return answer_with(verdict,
                       {"A benchmark failed, as described below. If it fails again, the device may be faulty."});
  if (verdict_on_counters(run) == verdict) return answer_with(verdict, warnings_of(run));
  if (verdict == core::Verdict::unknown) {
    const char* why = gaps_of(run, false).empty() ? "It has no peak to judge such work by." : "The reasons are below.";
    return answer_with(verdict, {why, how_to_decide(run)});
  }
  const core::Result& gravest =
      *std::ranges::min(troubled_results(run), {}, [](const core::Result* each) { return gravity_of(*each); });
  std::vector<std::string> sentences = what_to_do(gravest.ledger.value());
  if (count_measured(run) > 1)
    sentences.insert(sentences.begin(), fmt::format("The worst case is {}.", short_title(gravest)));
  return answer_with(verdict, sentences);
}

std::string answer_on(const core::WatchedGpu& gpu) {
  const core::Ledger& ledger = gpu.diagnosis.ledger;
  std::vector<std::string> sentences = verdict_of(gpu) == ledger.verdict ? what_to_do(ledger) : warnings_of(gpu);
  sentences.insert(sentences.begin(), gpu.diagnosis.summary);
  return answer_with(verdict_of(gpu), sentences);
}

}  // namespace truepeak::report
