#include "core/subjects/step/timing/steadiness.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/subjects/step/reading/schedule.hpp"
#include "core/subjects/step/reading/step_times.hpp"
#include "core/subjects/step/timing/excerpts.hpp"
#include "core/subjects/step/timing/step_choice.hpp"

namespace truepeak::core {
namespace {

// By then the power limit has set the clock.
constexpr Nanoseconds steady_after = 2'000'000'000;
// For what may not be the program's usual step.
constexpr double sure_after_seconds = 6;
constexpr std::size_t fewest_names_in_a_layer = 6;
constexpr double busy_while_planning = 0.1;
constexpr double slowest_launch_seconds = 80e-6;
constexpr double shortest_run_seconds = 0.25;
// An autotuner repeats a few kernels, and soon tries another one.
constexpr std::size_t most_events_of_a_trial = 20;

bool loads_weights(const GpuTrace& gpu, Period step) {
  return has_event(gpu, step, GpuEventKind::copy_to_device) &&
         std::ranges::all_of(events_in(gpu, step), [&](const GpuEvent& event) {
           return event.kind == GpuEventKind::kernel
                      ? has_any(lower_case(gpu.name_of(event).full), {"copy", "fill", "quantize", "repack"})
                      : event.kind != GpuEventKind::copy_to_host;
         });
}

// A large model's layers repeat for seconds too. Unlike most steps, they neither copy nor update weights.
bool may_be_a_layer(const GpuTrace& gpu, Period step) {
  std::set<TextId> names;
  for (const GpuEvent& event : events_in(gpu, step)) {
    if (ends_a_step(gpu, event) || event.in_graph) return false;
    names.insert(event.name);
  }
  return names.size() >= fewest_names_in_a_layer;
}

// Libraries build a plan for each new shape, such as for each length of a text that is generated.
bool may_be_planning(const GpuTrace& gpu, Period step) {
  const StepTimes times = times_of(gpu, step);
  return times.busy_seconds < busy_while_planning * times.seconds &&
         times.idle_seconds() > slowest_launch_seconds * static_cast<double>(events_in(gpu, step).size());
}

std::optional<SteadySteps> steady_in(const ProgramSoFar& program, Period span) {
  const TracedGpu latest = part_of(program.gpu, span);
  const GpuTrace gpu(program.trace, latest);
  const Periods periods = steps_in(gpu, program.likely);
  const Period step = periods.all[periods.median];
  const Nanoseconds quarter = (span.to - span.from) / 4;
  const Nanoseconds slack = std::max(quarter, 2 * (step.to - step.from));
  if (!periods.pattern || periods.all.size() < fewest_steps || cover_of(gpu, periods.all) < least_cover ||
      periods.all.front().from > span.from + slack || periods.all.back().to < span.to - slack)
    return std::nullopt;

  SteadySteps steady = summary_of(gpu, periods);
  // The mean of stalls needs many of them.
  const bool is_unsure = steady.traced.stall_seconds > 0 ||
                         (periods.all.size() <= most_layers && may_be_a_layer(gpu, step)) ||
                         may_be_planning(gpu, step) || steady.traced.left_out > 1 - nearly_all;
  const bool is_warming_up = program.last_new_kernel > std::min(span.from, span.to - steady_after) &&
                             (is_unsure || events_in(gpu, step).size() <= most_events_of_a_trial);
  if (!program.has_ended && (is_warming_up || loads_weights(gpu, step) || !steady.has_settled ||
                             (is_unsure && seconds_between(span.from, span.to) < sure_after_seconds)))
    return std::nullopt;
  return steady;
}

}  // namespace

std::optional<SteadySteps> find_steady_steps(const ProgramSoFar& program) {
  const auto& events = program.gpu.events;
  if (events.empty()) return std::nullopt;
  const Nanoseconds end = events.back().start + 1;
  const Nanoseconds all = end - events.front().start;
  const Nanoseconds shortest = program.lacks_its_start ? std::min(all, steady_after) : steady_after;
  // Of a program that has ended, the steps must be the greater part.
  const Nanoseconds first =
      program.has_ended ? std::max(end - events[events.size() / 4].start, Nanoseconds{1}) : shortest;
  if (program.has_ended && seconds_between(0, first) < shortest_run_seconds) return std::nullopt;
  for (Nanoseconds length = first; length <= all; length += length / 2 + 1) {
    if (auto steady = steady_in(program, {end - length, end})) return steady;
    if (program.has_ended) break;
  }
  return std::nullopt;
}

std::vector<double> steps_like(const Trace& trace, const TracedGpu& gpu, const StepPattern& pattern) {
  if (gpu.events.empty()) return {};
  const Periods periods = find_periods(GpuTrace(trace, gpu), pattern);
  std::vector<double> lengths;
  for (const Period& period : periods.all)
    if (periods.pattern) lengths.push_back(seconds_between(period.from, period.to));
  return lengths;
}

}  // namespace truepeak::core
