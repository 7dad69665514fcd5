#include "core/subjects/step/timing/retiming.hpp"

#include <algorithm>
#include <functional>

#include "core/subjects/step/reading/schedule.hpp"
#include "core/subjects/step/reading/step_times.hpp"
#include "core/subjects/step/replay.hpp"

namespace truepeak::core {
namespace {

// A replay misses a step that the GPU limits by less than this. That must not be blamed on the host.
constexpr double replay_error = 0.02;
constexpr double slowest_host = 2.5;  // over the estimate from the trace
constexpr int halvings = 14;

// Where the steps differ, the kernels keep their own times, because those belong to their shapes.
double retime_work(StepSample& sample, const TimedSteps& timed) {
  const auto group = [&](const Activity& each) {
    return static_cast<std::size_t>(group_of(each.kind, sample.name_of(each).role));
  };
  SecondsByGroup own{};
  for (const Activity& activity : sample.activities) own.at(group(activity)) += activity.seconds;
  const auto is_kept = [&](std::size_t i) {
    return own.at(i) <= 0 || timed.work_seconds.at(i) <= 0 ||
           (!timed.same_work && static_cast<WorkGroup>(i) != WorkGroup::communication);
  };
  for (Activity& activity : sample.activities) {
    const std::size_t i = group(activity);
    if (!is_kept(i)) activity.seconds *= timed.work_seconds.at(i) / own.at(i);
  }
  double more_work = 0;
  for (const WorkGroup kernels : {WorkGroup::products, WorkGroup::other_kernels}) {
    const auto i = static_cast<std::size_t>(kernels);
    if (is_kept(i)) more_work += own.at(i) - timed.work_seconds.at(i);
  }
  return more_work;
}

// Without launches, the host shows only in the gaps.
StepSample with_host_times(StepSample sample, double factor) {
  for (HostMove& move : sample.host) {
    for (double* seconds : {&move.launching, &move.preparing, &move.stalled}) *seconds *= factor;
    move.profiler = 0;
  }
  for (HostPause& pause : sample.pauses) pause.seconds *= factor;
  for (Activity& activity : sample.activities)
    if (!sample.has_launches && activity.gap > queued_gap_seconds) activity.gap *= factor;
  return sample;
}

// The value nearest to `near` that passes, if `far` does.
double nearest_passing(double near, double far, const std::function<bool(double)>& passes) {
  for (int i = 0; i < halvings; ++i) {
    const double middle = (near + far) / 2;
    (passes(middle) ? far : near) = middle;
  }
  return far;
}

// The factor nearest to 1 with which the replay comes close to `seconds`, or as close as the host can bring it.
double host_factor(const StepSample& sample, const Plan& plan, double seconds) {
  const auto period = [&](double factor) { return replay(with_host_times(sample, factor), plan); };
  const bool must_shrink = period(1) > seconds;
  const double goal = must_shrink ? std::max(seconds, period(0)) : seconds;
  const auto is_close = [&](double factor) {
    return must_shrink ? period(factor) <= (1 + replay_error) * goal : period(factor) >= (1 - replay_error) * goal;
  };
  const double far = must_shrink ? 0 : slowest_host;
  return is_close(1) || !is_close(far) ? 1 : nearest_passing(1, far, is_close);
}

// Takes out the waits for data that this one step happens to have, and gives the longest.
HostPause without_waits(StepSample& sample) {
  HostPause longest;
  for (const HostPause& pause : sample.pauses)
    if (pause.kind != PauseKind::in_model && pause.seconds > longest.seconds) longest = pause;
  std::erase_if(sample.pauses, [](const HostPause& pause) { return pause.kind != PauseKind::in_model; });
  for (HostMove& move : sample.host) move.preparing = 0;
  return longest;
}

// Makes it just so long that the step takes `seconds`.
void add_wait(StepSample& sample, const Plan& plan, HostPause wait, double seconds) {
  double& preparing = sample.host[wait.move].preparing;
  preparing = wait.seconds = nearest_passing(0, seconds, [&](double length) {
    preparing = length;
    return replay(sample, plan) >= seconds;
  });
  sample.pauses.insert(std::ranges::upper_bound(sample.pauses, wait.move, {}, &HostPause::move), wait);
}

void follow_the_replay(StepSample& sample, const ReplayedStep& replayed, double stretch) {
  const double length = replayed.seconds * stretch;
  for (std::size_t i = 0; i < sample.activities.size(); ++i) {
    Activity& activity = sample.activities[i];
    const ReplayedStep::Run& run = replayed.activities[i];
    activity.start = std::clamp(run.start * stretch, 0.0, length);
    activity.seconds = std::min(activity.seconds * stretch, length - activity.start);
    activity.gap = run.gap * stretch;
    activity.latency = run.latency * stretch;
    activity.held_by_host = run.held_by_host;
  }
  for (HostPause& pause : sample.pauses) {
    pause.end = replayed.moves[pause.move] * stretch;
    pause.start = pause.end - pause.seconds - sample.host[pause.move].launching;
  }
}

}  // namespace

void retime(StepSample& sample, const TimedSteps& timed) {
  // The host's part of a step does not follow the size of its work.
  const double more_work = retime_work(sample, timed);
  const double busy_share = 1 - timed.idle_seconds / timed.seconds;
  const double seconds = std::max(timed.seconds + more_work * busy_share, timed.seconds / 4);
  const Plan plan = plan_of(sample);
  const auto wait =
      timed.stall_seconds > 0 && sample.has_launches ? std::optional(without_waits(sample)) : std::nullopt;
  StepSample retimed = with_host_times(sample, host_factor(sample, plan, seconds - (wait ? timed.stall_seconds : 0)));
  if (wait) add_wait(retimed, plan, *wait, seconds);
  const ReplayedStep replayed = replay_in_full(retimed, plan);
  // What neither the work nor the host accounts for stays idle time, at the step's start.
  const double rest = replayed.seconds < (1 - 2 * replay_error) * seconds ? seconds - replayed.seconds : 0;
  follow_the_replay(retimed, replayed, (seconds - rest) / replayed.seconds);
  for (Activity& activity : retimed.activities) activity.start += rest;
  for (HostPause& pause : retimed.pauses)
    for (double* edge : {&pause.start, &pause.end}) *edge += rest;
  if (rest > 0) retimed.activities.front().held_by_host = false;

  sample = std::move(retimed);
  sample.device.step = {.seconds = seconds, .count = timed.count, .source = StepSource::timed};

  sample.uneven = timed.uneven;
  // The ranks' traces are not of the same steps, so it is their typical ones that are compared.
  sample.collectives.clear();
  sample.step_name.clear();
  for (const Activity& activity : sample.activities) {
    if (sample.name_of(activity).role == KernelRole::communication && !activity.carried_over)
      sample.collectives[sample.step_name].push_back(activity.seconds);
  }
}

}  // namespace truepeak::core
