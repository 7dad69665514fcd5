#include "core/subjects/step/offers.hpp"

#include <algorithm>
#include <map>

#include "core/ledger/policy.hpp"

namespace truepeak::core {
namespace {

void keep_slower(StepEstimate& slowest, const StepEstimate& other) {
  slowest = {std::max(slowest.step_seconds, other.step_seconds), std::max(slowest.low, other.low),
             std::max(slowest.high, other.high)};
}

// `slowest` is the longest time that a rank needs of its own, before the change.
void set_step(StepEstimate& step, const StepEstimate& job, double slowest, const ProfiledStep& traced) {
  const auto for_this_rank = [&](double seconds) {
    return with_remainder(seconds, slowest, traced.unprofiled_seconds);
  };
  step = {for_this_rank(job.step_seconds), for_this_rank(job.low), for_this_rank(job.high)};
}

void offer_each_fix(std::span<const Forecaster> ranks, const std::vector<double>& own,
                    std::span<ProfiledDevice> devices) {
  std::map<Change, StepEstimate> of_the_job;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    devices[i].step.fixes = ranks[i].fixes();
    for (const Fix& fix : devices[i].step.fixes) keep_slower(of_the_job[fix.change], fix);
  }
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    for (auto& [change, step] : of_the_job)
      if (std::ranges::count(devices[i].step.fixes, change, &Fix::change) == 0)
        keep_slower(step, {own[i], own[i], own[i]});
  }
  const double slowest = std::ranges::max(own);
  for (ProfiledDevice& device : devices) {
    ProfiledStep& step = device.step;
    for (Fix& fix : step.fixes) set_step(fix, of_the_job[fix.change], slowest, step);
    std::erase_if(step.fixes, [&](const Fix& fix) {
      return !(fix.step_seconds < (1 - policy::advise_above) * step.unprofiled_seconds);
    });
    std::ranges::stable_sort(step.fixes, {}, &Fix::step_seconds);
  }
}

void offer_all_together(std::span<const Forecaster> ranks, double slowest, std::span<ProfiledDevice> devices) {
  std::vector<Change> changes;
  for (const ProfiledDevice& device : devices)
    for (const Fix& fix : device.step.fixes) changes.push_back(fix.change);
  if (changes.size() < 2) return;
  StepEstimate of_the_job;
  std::vector<Combination> together;
  for (const Forecaster& rank : ranks) keep_slower(of_the_job, together.emplace_back(rank.all_of(changes)));
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    ProfiledStep& step = devices[i].step;
    if (step.fixes.size() < 2 || together[i].changes.size() < 2) continue;
    set_step(together[i], of_the_job, slowest, step);
    // The compiler makes some of the other changes by itself, and they then add nothing.
    const StepEstimate& best = step.fixes.front();
    step.all_fixes =
        best.step_seconds < together[i].step_seconds ? Combination{best, together[i].changes} : together[i];
  }
}

}  // namespace

void offer_fixes(std::span<const Forecaster> ranks, std::span<const Board> other_boards,
                 std::span<ProfiledDevice> devices) {
  std::vector<double> own;
  for (const Forecaster& rank : ranks) own.push_back(rank.own_seconds());
  const double slowest = std::ranges::max(own);
  offer_each_fix(ranks, own, devices);
  offer_all_together(ranks, slowest, devices);
  for (const Board& board : other_boards) {
    double seconds = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i)
      seconds = std::max(seconds, devices[i].step.predictions.emplace_back(ranks[i].on(board)).seconds);
    for (ProfiledDevice& device : devices)
      device.step.predictions.back().seconds = with_remainder(seconds, slowest, device.step.unprofiled_seconds);
  }
}

}  // namespace truepeak::core
