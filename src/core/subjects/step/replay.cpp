#include "core/subjects/step/replay.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/subjects/step/reading/schedule.hpp"

namespace truepeak::core {
namespace {

// Measured on an H100 and an H200, with the programs of bench/profile/fitting.py.
constexpr double graph_gap_seconds = 0.15e-6;
constexpr double graph_launch_seconds = 20e-6;
constexpr int rounds = 4;

class Replay {
 public:
  Replay(const StepSample& sample, const Plan& plan)
      : sample_(sample),
        plan_(plan),
        call_of_(sample.activities.size()),
        ended_(sample.activities.size()),
        launched_(sample.host.size()),
        runs_(sample.activities.size()) {
    for (const Call& call : plan.calls)
      for (const std::size_t index : call.activities) call_of_[index] = &call;
  }

  // Returns when its last kernel ends.
  double run_step() {
    next_move_ = 0;
    double last = step_end_;
    if (plan_.graphed) host_ += graph_launch_seconds;
    for (std::size_t i = 0; i < sample_.activities.size(); ++i) {
      run_activity(i);
      if (!sample_.activities[i].carried_over) last = std::max(last, ended_[i]);
    }
    run_host(sample_.host.size(), sample_.activities.size());
    if (sample_.device.step.source == StepSource::whole) host_ = last = std::max(last, host_);
    return step_end_ = last;
  }

  // The last step, which began at `start`.
  [[nodiscard]] ReplayedStep since(double start) && {
    for (ReplayedStep::Run& run : runs_) run.start -= start;
    for (double& time : launched_) time -= start;
    // An upload that overlaps the work still takes its time.
    return {std::max(step_end_ - start, hidden_seconds_ / rounds), std::move(runs_), std::move(launched_)};
  }

 private:
  void run_host(std::size_t until, std::size_t activities_run) {
    for (; next_move_ < until; ++next_move_) {
      // A launch that blocks does so after its own activity has been placed.
      if (blocked_ != nullptr) wait(*std::exchange(blocked_, nullptr), activities_run);
      const HostMove& move = sample_.host[next_move_];
      const double share = move.activity ? call_of_[*move.activity]->host_share : 1;
      if (!plan_.graphed) host_ += move.launching * share;
      if (plan_.profiled) host_ += move.profiler;
      if (!plan_.prefetched) host_ += move.preparing;
      host_ += move.stalled;
      launched_[next_move_] = host_;
      if (move.blocks) blocked_ = &move;
    }
    if (blocked_ != nullptr && activities_run == sample_.activities.size())
      wait(*std::exchange(blocked_, nullptr), activities_run);
  }

  void wait(const HostMove& move, std::size_t activities_run) {
    if (move.blocks_on && call_of_[*move.blocks_on]->overlapped) return;
    if (!move.blocks_on)
      host_ = std::max(host_, step_end_);
    else if (*move.blocks_on < activities_run)
      host_ = std::max(host_, ended_[*move.blocks_on]);
  }

  [[nodiscard]] double gap_before(const Activity& activity, const Call& call) const {
    if (plan_.profiled) return activity.gap;
    const double of_the_profiler = sample_.device.step.source == StepSource::timed ? 0 : profiler_gap_seconds;
    const double usual = std::min(activity.gap, longest_queued_gap_seconds);
    const double own = plan_.graphed && !activity.in_graph ? std::min(usual, graph_gap_seconds)
                                                           : usual - std::clamp(usual, 0.0, of_the_profiler);
    return activity.gap - usual + own * call.launches / static_cast<double>(call.activities.size());
  }

  void run_activity(std::size_t index) {
    const Activity& activity = sample_.activities[index];
    const Call& call = *call_of_[index];
    if (activity.launch) run_host(*activity.launch + 1, index);
    double seconds = call.traced_seconds > 0 ? activity.seconds * call.seconds / call.traced_seconds
                                             : call.seconds / static_cast<double>(call.activities.size());
    double& stream = stream_free_[activity.stream];
    double start = std::max(stream, activity.waits_for ? ended_[*activity.waits_for] : 0);
    if (activity.opens_its_stream) start = std::max(start, step_end_);
    ReplayedStep::Run& run = runs_[index];
    if (call.overlapped) {
      hidden_seconds_ += seconds;
      seconds = 0;
    } else if (call.exists()) {
      run.gap = gap_before(activity, call);
      const bool slowed_graph = activity.in_graph && !plan_.profiled;
      run.latency = slowed_graph ? std::min(activity.latency, graph_launch_seconds) : activity.latency;
      const double launched = activity.launch ? launched_[*activity.launch] + run.latency : -HUGE_VAL;
      run.held_by_host = launched > start + run.gap;
      start = std::max(start + run.gap, launched);
    }
    run.start = start;
    stream = ended_[index] = start + seconds;
  }

  const StepSample& sample_;
  const Plan& plan_;
  std::vector<const Call*> call_of_;
  std::vector<double> ended_;
  std::vector<double> launched_;
  std::vector<ReplayedStep::Run> runs_;
  std::map<std::uint32_t, double> stream_free_;
  const HostMove* blocked_ = nullptr;
  std::size_t next_move_ = 0;
  double host_ = 0;
  double step_end_ = 0;
  double hidden_seconds_ = 0;
};

}  // namespace

ReplayedStep replay_in_full(const StepSample& sample, const Plan& plan) {
  Replay steps(sample, plan);
  double before = 0;
  for (int round = 1; round < rounds; ++round) before = steps.run_step();
  steps.run_step();
  return std::move(steps).since(before);
}

double replay(const StepSample& sample, const Plan& plan) { return replay_in_full(sample, plan).seconds; }

}  // namespace truepeak::core
