#include "core/subjects/step/timing/steadiness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/evidence/statistics.hpp"
#include "core/subjects/step/reading/schedule.hpp"
#include "core/subjects/step/reading/step_times.hpp"
#include "core/subjects/step/timing/excerpts.hpp"

namespace truepeak::core {
namespace {

// By then the power limit has set the clock.
constexpr Nanoseconds steady_after = 2'000'000'000;
// A large model's layers repeat for seconds too. Unlike most steps, they neither copy nor update weights.
constexpr double layers_repeat_for_seconds = 6;
constexpr std::size_t fewest_names_in_a_layer = 6;
constexpr double shortest_run_seconds = 0.25;
constexpr std::size_t fewest_steps = 4;
constexpr double least_cover = 0.75;  // of the events
// Between the first and the second half of the steps. A host's speed wanders far more than a GPU's.
constexpr double most_change_in_work = 1.1;
constexpr double most_change_in_period = 1.4;
// An autotuner repeats a few kernels, and soon tries another one.
constexpr std::size_t most_events_of_a_trial = 20;
constexpr std::size_t searched_inside_from = 500;  // events
constexpr double same_work_from = 0.8;             // of the steps

double cover_of(const GpuTrace& gpu, const std::vector<Period>& periods) {
  double covered = 0;
  for (const Period& period : periods) covered += static_cast<double>(events_in(gpu, period).size());
  // One more step has run than lies between the anchors.
  const auto count = static_cast<double>(periods.size());
  return covered * (count + 1) / count / static_cast<double>(gpu.events.size());
}

bool has_event(const GpuTrace& gpu, Period period, GpuEventKind kind) {
  return std::ranges::count(events_in(gpu, period), kind, &GpuEvent::kind) > 0;
}

// A program that generates text repeats its calls, but its step is one token, which the host reads each time.
std::optional<StepPattern> shorter_step_in(const GpuTrace& gpu, const TracedGpu& traced, Period period) {
  if (events_in(gpu, period).size() < searched_inside_from) return std::nullopt;
  const TracedGpu inside = part_of(traced, period);
  const GpuTrace one(gpu.trace, inside);
  const Periods periods = find_periods(one);
  if (periods.all.size() < fewest_steps || cover_of(one, periods.all) < least_cover ||
      !has_event(one, periods.all[periods.median], GpuEventKind::copy_to_host))
    return std::nullopt;
  return periods.pattern;
}

bool loads_weights(const GpuTrace& gpu, Period step) {
  return has_event(gpu, step, GpuEventKind::copy_to_device) &&
         std::ranges::all_of(events_in(gpu, step), [&](const GpuEvent& event) {
           return event.kind == GpuEventKind::kernel
                      ? has_any(lower_case(gpu.name_of(event).full), {"copy", "fill", "quantize", "repack"})
                      : event.kind != GpuEventKind::copy_to_host;
         });
}

bool may_be_a_layer(const GpuTrace& gpu, Period step) {
  std::set<TextId> names;
  for (const GpuEvent& event : events_in(gpu, step)) {
    if (ends_a_step(gpu, event) || event.in_graph) return false;
    names.insert(event.name);
  }
  return names.size() >= fewest_names_in_a_layer;
}

template <typename Figure>
double median_over(std::span<const StepTimes> steps, Figure figure) {
  std::vector<double> values;
  for (const StepTimes& step : steps) values.push_back(std::invoke(figure, step));
  return median(values);
}

bool has_settled(std::span<const StepTimes> steps, bool same_work) {
  const auto changes_by = [&](double StepTimes::*figure) {
    const double ratio =
        median_over(steps.first(steps.size() / 2), figure) / median_over(steps.subspan(steps.size() / 2), figure);
    return std::max(ratio, 1 / ratio);
  };
  return changes_by(&StepTimes::seconds) < most_change_in_period &&
         (!same_work || changes_by(&StepTimes::busy_seconds) < most_change_in_work);
}

bool do_the_same_work(const std::vector<StepTimes>& steps) {
  std::map<std::uint64_t, double> counts;
  double most = 0;
  for (const StepTimes& step : steps) most = std::max(most, ++counts[step.fingerprint]);
  return most >= same_work_from * static_cast<double>(steps.size());
}

SteadySteps summary_of(const GpuTrace& gpu, const Periods& periods, const std::vector<StepTimes>& times) {
  SteadySteps steady{
      .traced = {.pattern = periods.pattern.value(),
                 .count = times.size(),
                 .seconds = median_over(times, &StepTimes::seconds),
                 .idle_seconds = median_over(times, [](const auto& step) { return step.seconds - step.busy_seconds; }),
                 .same_work = do_the_same_work(times),
                 .uneven = unevenness_of(gpu, periods)},
      .periods = periods.all,
      .median = periods.median};
  for (std::size_t group = 0; group < steady.traced.work_seconds.size(); ++group)
    steady.traced.work_seconds.at(group) =
        median_over(times, [&](const StepTimes& step) { return step.work_seconds.at(group); });
  std::set<std::uint32_t> graphs;
  // A step may start in the middle of a graph, which then counts for the step before.
  const auto events = events_in(gpu, periods.all[periods.median]);
  for (const GpuEvent& event : events) {
    ++steady.events;
    if (!event.in_graph) continue;
    ++steady.events_in_graphs;
    graphs.insert(event.correlation);
  }
  if (events.begin() != gpu.events.begin()) graphs.erase(std::prev(events.begin())->correlation);
  steady.graph_launches = graphs.size();
  return steady;
}

std::optional<SteadySteps> steady_in(const ProgramSoFar& program, Period span) {
  const TracedGpu latest = part_of(program.gpu, span);
  const GpuTrace gpu(program.trace, latest);
  Periods periods = find_periods(gpu, program.likely);
  if (program.likely && !periods.pattern) periods = find_periods(gpu);
  if (!periods.pattern) return std::nullopt;
  if (const auto shorter = shorter_step_in(gpu, latest, periods.all[periods.median]))
    periods = find_periods(gpu, shorter);
  const Period step = periods.all[periods.median];
  const Nanoseconds quarter = (span.to - span.from) / 4;
  const Nanoseconds slack = std::max(quarter, 2 * (step.to - step.from));
  if (!periods.pattern || periods.all.size() < fewest_steps || cover_of(gpu, periods.all) < least_cover ||
      periods.all.front().from > span.from + slack || periods.all.back().to < span.to - slack)
    return std::nullopt;

  std::vector<StepTimes> times;
  for (const Period& period : periods.all) times.push_back(times_of(gpu, period));
  const bool is_unsure = periods.all.size() <= most_layers && may_be_a_layer(gpu, step);
  const bool is_warming_up = program.last_new_kernel > std::min(span.from, span.to - steady_after) &&
                             (is_unsure || events_in(gpu, step).size() <= most_events_of_a_trial);
  if (!program.has_ended &&
      (is_warming_up || loads_weights(gpu, step) || !has_settled(times, do_the_same_work(times)) ||
       (is_unsure && seconds_between(span.from, span.to) < layers_repeat_for_seconds)))
    return std::nullopt;
  return summary_of(gpu, periods, times);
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

std::size_t count_steps(const Trace& trace, const TracedGpu& gpu, const StepPattern& pattern) {
  if (gpu.events.empty()) return 0;
  const Periods periods = find_periods(GpuTrace(trace, gpu), pattern);
  return periods.pattern ? periods.all.size() : 0;
}

}  // namespace truepeak::core
