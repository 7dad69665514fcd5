#include "core/subjects/step/timing/tracing_cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/evidence/statistics.hpp"
#include "core/subjects/step/reading/schedule.hpp"

namespace truepeak::core {
namespace {

constexpr double most_cost_of_an_event_seconds = 4e-6;  // on a slow host
constexpr double negligible_cost = 0.02;
// A host's speed wanders by a fifth, and tracing has cost a busy one this much.
constexpr double most_wandering = 1.25;
constexpr double worst_cost_of_an_event_seconds = 20e-6;

bool is_numbered(const GpuEvent& event) { return event.launch_number != 0 && !event.in_graph; }

// The numbers wrap around.
double launches_between(const GpuEvent& one, const GpuEvent& other) {
  return static_cast<std::int32_t>(other.launch_number - one.launch_number);
}

}  // namespace

// A GPU that never waits hides the host's cost, and a few stalls would outweigh it.
bool needs_a_pause(const SteadySteps& steady) {
  const double waiting = steady.traced.idle_seconds - steady.events * queued_gap_seconds;
  const double cost = std::min(waiting, (steady.events - steady.events_in_graphs) * most_cost_of_an_event_seconds);
  return cost > negligible_cost * steady.traced.seconds && steady.traced.stall_seconds == 0;
}

std::optional<double> untraced_seconds(const SteadySteps& steady, const TracedGpu& gpu, Nanoseconds resumed) {
  const auto first_from = [&](Nanoseconds time) {
    return std::find_if(std::ranges::lower_bound(gpu.events, time, {}, &GpuEvent::start), gpu.events.end(),
                        is_numbered);
  };
  const auto after = first_from(resumed);
  const auto first = first_from(steady.periods.front().from);
  const auto last = first_from(steady.periods.back().to) < after ? first_from(steady.periods.back().to)
                                                                 : first_from(steady.periods.back().from);
  if (after == gpu.events.end() || last >= after || launches_between(*first, *last) <= 0) return std::nullopt;
  std::vector<double> launches;
  for (const Period& period : steady.periods)
    if (period.to < resumed) launches.push_back(launches_between(*first_from(period.from), *first_from(period.to)));
  const double in_a_step = median(launches);
  if (in_a_step < 1) return std::nullopt;
  // Launches are not spread evenly over a step, so the pause is timed from the same place in the last traced one.
  auto before = std::find_if(std::make_reverse_iterator(after), gpu.events.rend(), is_numbered);
  const double whole_steps = std::ceil(launches_between(*before, *after) / in_a_step) * in_a_step;
  before = std::find_if(before, gpu.events.rend(), [&](const GpuEvent& event) {
    return is_numbered(event) && launches_between(event, *after) >= whole_steps;
  });
  if (before == gpu.events.rend() || whole_steps < 2 * in_a_step) return std::nullopt;
  // Both paces also hold whatever runs between the steps.
  const auto pace = [](const GpuEvent& one, const GpuEvent& other) {
    return seconds_between(one.start, other.start) / launches_between(one, other);
  };
  double mean = 0;
  for (const Period& period : steady.periods)
    mean += seconds_between(period.from, period.to) / static_cast<double>(steady.periods.size());
  return mean * pace(*before, *after) / pace(*first, *last);
}

bool shows_another_pace(const SteadySteps& steady, double untraced) {
  const TimedSteps& traced = steady.traced;
  const double least = traced.seconds - std::min(traced.idle_seconds, steady.events * worst_cost_of_an_event_seconds);
  return untraced < least / most_wandering || untraced > traced.seconds * most_wandering;
}

TimedSteps without_tracing(const SteadySteps& steady, std::optional<double> measured) {
  TimedSteps steps = steady.traced;
  const double cost =
      measured ? steps.seconds - *measured : std::min(steps.idle_seconds, steady.events * profiler_gap_seconds);
  steps.seconds -= cost;
  steps.idle_seconds = std::max(0.0, steps.idle_seconds - cost);
  if (steps.uneven) steps.uneven->mean_seconds -= cost;
  return steps;
}

}  // namespace truepeak::core
