#include "core/compare/untested.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/records/result.hpp"

namespace truepeak::core::compare {
namespace {

// One GPU over all its runs, which may each hold a part of the tests.
struct Coverage {
  const Subject* last = nullptr;
  std::map<std::string_view, const Score*> by_id;  // from the last run that tried it

  void add(const Subject& run) {
    last = &run;
    for (const Score& score : run.scores) by_id[score.topic->id] = &score;
    // One case of a benchmark is enough.
    for (const Score& score : run.scores) {
      if (was_tested(score)) by_id[score.topic->id] = &score;
    }
  }

  static bool was_tested(const Score& score) { return score.measured() || score.outcome == Outcome::failed; }
};

// A benchmark that was never asked of a GPU is a gap only if it is the custom, and not a closer look at a few. That is
// so of the check-up sooner than of the workloads, which are optional.
bool is_customary(std::string_view id, std::size_t having, std::size_t peers) {
  constexpr std::size_t fewest_peers = 2;
  return having >= fewest_peers && having * (is_workload(id) ? 2 : 4) >= peers;
}

void find_among(const std::map<std::string, Coverage>& gpus, Findings& findings) {
  std::map<std::string_view, std::size_t> gpus_with;
  for (const auto& [identity, gpu] : gpus) {
    for (const auto& [id, score] : gpu.by_id) {
      if (Coverage::was_tested(*score)) ++gpus_with[id];
    }
  }
  for (const auto& [identity, gpu] : gpus) {
    if (gpu.last->error) continue;  // which is a finding already
    Finding finding{Fault::untested, gpu.last->origin};
    std::string reason;
    for (const auto& [id, having] : gpus_with) {
      const auto tried = gpu.by_id.find(id);
      if (tried == gpu.by_id.end() ? !is_customary(id, having, gpus.size() - 1) : Coverage::was_tested(*tried->second))
        continue;
      finding.ids.emplace_back(id);
      if (reason.empty() && tried != gpu.by_id.end()) reason = tried->second->reason;
    }
    if (finding.ids.empty()) continue;
    finding.evidence = reason.empty()
                           ? "its runs lack benchmarks that other GPUs of this board ran"
                           : fmt::format("it skipped benchmarks that other GPUs of this board ran ({})", reason);
    findings.add(std::move(finding));
  }
}

}  // namespace

void find_untested(std::span<const Subject> subjects, Findings& findings) {
  std::vector<const Subject*> runs;
  for (const Subject& subject : subjects) {
    if (!subject.on_cpu()) runs.push_back(&subject);
  }
  std::ranges::stable_sort(
      runs, [](const Subject* one, const Subject* other) { return one->origin.time < other->origin.time; });
  // A card keeps its UUID where a container's host name changes with every run.
  std::map<std::string, std::map<std::string, Coverage>> by_board;
  for (const Subject* run : runs) by_board[run->board()][run->origin.uuid.value_or(run->identity())].add(*run);
  for (const auto& [board, gpus] : by_board) find_among(gpus, findings);
}

}  // namespace truepeak::core::compare
