#include "core/subjects/step/timing/steadiness.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/evidence/statistics.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/step/reading/schedule.hpp"
#include "core/subjects/step/reading/step_times.hpp"
#include "core/subjects/step/timing/excerpts.hpp"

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
constexpr std::size_t fewest_steps = 4;
constexpr double nearly_all = 0.9;
constexpr double least_cover = 0.75;  // of the events
// Between the first and the second half of the steps. A host's speed wanders far more than a GPU's.
constexpr double most_change_in_work = 1.1;
constexpr double most_change_in_period = 1.4;
// An autotuner repeats a few kernels, and soon tries another one.
constexpr std::size_t most_events_of_a_trial = 20;
constexpr double same_work_from = 0.8;  // of the steps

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

// A program that generates text repeats its calls, but its step is one token. Even sampling picks that with an argmax,
// and the host then reads it.
std::optional<Periods> token_steps(const GpuTrace& gpu) {
  std::map<TextId, std::vector<double>> places;
  double place = 0;
  for (const GpuEvent& event : gpu.events) {
    if (!gpu.is_main(event)) continue;
    if (gpu.name_of(event).picks_the_largest) places[event.name].push_back(place);
    ++place;
  }
  if (places.empty()) return std::nullopt;
  const auto& [name, calls] =
      *std::ranges::max_element(places, {}, [](const auto& each) { return each.second.size(); });
  if (calls.size() <= fewest_steps) return std::nullopt;
  std::vector<double> lengths;
  for (std::size_t i = 1; i < calls.size(); ++i) lengths.push_back(calls[i] - calls[i - 1]);
  Periods periods =
      find_periods(gpu, StepPattern{gpu.trace.texts[name], 1, static_cast<std::uint64_t>(median(lengths))});
  if (periods.pattern && cover_of(gpu, periods.all) >= least_cover &&
      has_event(gpu, periods.all[periods.median], GpuEventKind::copy_to_host))
    return periods;
  return std::nullopt;
}

// Steps of many lengths are not alike, although their layers are, and so may be a few steps in a row. But each has the
// rarest kernel once, and nearly all the others.
std::optional<Periods> steps_of_any_length(const GpuTrace& gpu) {
  const auto counts_in = [&](const auto& events) {
    std::map<TextId, std::size_t> counts;
    for (const GpuEvent& event : events)
      if (gpu.is_main(event) && !does_products(gpu.name_of(event).role)) ++counts[event.name];
    return counts;
  };
  auto recurring = counts_in(gpu.events);
  std::erase_if(recurring, [](const auto& each) { return each.second <= fewest_steps; });
  if (recurring.size() < 2) return std::nullopt;
  const auto rarest = std::ranges::min_element(recurring, {}, [](const auto& each) { return each.second; });
  Periods periods = find_periods(gpu, StepPattern{gpu.trace.texts[rarest->first], 1, 0});
  const auto complete = std::ranges::count_if(periods.all, [&](const Period& period) {
    return static_cast<double>(counts_in(events_in(gpu, period)).size()) >=
           nearly_all * static_cast<double>(recurring.size());
  });
  if (periods.pattern && static_cast<double>(complete) >= nearly_all * static_cast<double>(periods.all.size()))
    return periods;
  return std::nullopt;
}

bool has_an_end(const GpuTrace& gpu, Period step) {
  return std::ranges::any_of(events_in(gpu, step), [&](const GpuEvent& event) { return ends_a_step(gpu, event); });
}

Periods steps_in(const GpuTrace& gpu, const std::optional<StepPattern>& likely) {
  if (auto tokens = token_steps(gpu)) return *std::move(tokens);
  if (likely) {
    if (Periods periods = find_periods(gpu, *likely); periods.pattern) return periods;
  }
  Periods alike = find_periods(gpu, Search::in_steady_work);
  if (alike.pattern && alike.pattern->anchors == 1 && has_an_end(gpu, alike.all[alike.median])) return alike;
  auto unlike = steps_of_any_length(gpu);
  const bool is_better = unlike && has_an_end(gpu, unlike->all[unlike->median]);
  return is_better ? *std::move(unlike) : std::move(alike);
}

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

template <typename Figure>
double median_over(std::span<const StepTimes> steps, Figure figure) {
  std::vector<double> values;
  for (const StepTimes& step : steps) values.push_back(std::invoke(figure, step));
  return median(values);
}

double mean_idle_seconds(std::span<const StepTimes> steps) {
  double sum = 0;
  for (const StepTimes& step : steps) sum += step.idle_seconds();
  return sum / static_cast<double>(steps.size());
}

bool has_settled(std::span<const StepTimes> steps, bool same_work) {
  const auto first = steps.first(steps.size() / 2);
  const auto second = steps.subspan(steps.size() / 2);
  const auto is_within = [](double most, double one, double other) {
    return one <= most * other && other <= most * one;
  };
  const double busy = median_over(first, &StepTimes::busy_seconds);
  // Where some steps stall, the medians jump about and the means do not. With one long stall it is the reverse.
  return (is_within(most_change_in_period, median_over(first, &StepTimes::seconds),
                    median_over(second, &StepTimes::seconds)) ||
          is_within(most_change_in_period, busy + mean_idle_seconds(first), busy + mean_idle_seconds(second))) &&
         (!same_work || is_within(most_change_in_work, busy, median_over(second, &StepTimes::busy_seconds)));
}

// Libraries build a plan for each new shape, such as for each length of a text that is generated.
bool may_be_planning(const GpuTrace& gpu, Period step) {
  const StepTimes times = times_of(gpu, step);
  return times.busy_seconds < busy_while_planning * times.seconds &&
         times.idle_seconds() > slowest_launch_seconds * static_cast<double>(events_in(gpu, step).size());
}

bool do_the_same_work(const std::vector<StepTimes>& steps) {
  std::map<std::uint64_t, double> counts;
  double most = 0;
  for (const StepTimes& step : steps) most = std::max(most, ++counts[step.fingerprint]);
  return most >= same_work_from * static_cast<double>(steps.size());
}

// With too few workers, a loader has several batches ready at once and then none. The median step then has no wait, or
// the whole of it, and only the mean tells the program's speed. A stall that happens once is left out.
void spread_the_stalls(std::span<const StepTimes> steps, TimedSteps& timed) {
  const double first = mean_idle_seconds(steps.first(steps.size() / 2)) - timed.idle_seconds;
  const double second = mean_idle_seconds(steps.subspan(steps.size() / 2)) - timed.idle_seconds;
  if (first * second <= 0 || std::min(std::abs(first), std::abs(second)) < policy::limited_above * timed.seconds)
    return;
  std::vector<double> idle;
  for (const StepTimes& step : steps) idle.push_back(step.idle_seconds());
  std::ranges::sort(idle);
  const double mean = mean_idle_seconds(steps);
  timed.seconds += mean - timed.idle_seconds;
  timed.idle_seconds = mean;
  timed.stall_seconds = std::max(0.0, mean - idle[idle.size() / 4]);
  timed.uneven.reset();
}

double share_left_out(const std::vector<Period>& periods) {
  Nanoseconds covered = 0;
  for (const Period& period : periods) covered += period.to - period.from;
  return std::max(0.0,
                  1 - static_cast<double>(covered) / static_cast<double>(periods.back().to - periods.front().from));
}

SteadySteps summary_of(const GpuTrace& gpu, const Periods& periods, const std::vector<StepTimes>& times) {
  SteadySteps steady{.traced = {.pattern = periods.pattern.value(),
                                .count = times.size(),
                                .seconds = median_over(times, &StepTimes::seconds),
                                .idle_seconds = median_over(times, &StepTimes::idle_seconds),
                                .left_out = share_left_out(periods.all),
                                .same_work = do_the_same_work(times),
                                .uneven = unevenness_of(gpu, periods)},
                     .periods = periods.all,
                     .median = periods.median};
  for (std::size_t group = 0; group < steady.traced.work_seconds.size(); ++group)
    steady.traced.work_seconds.at(group) =
        median_over(times, [&](const StepTimes& step) { return step.work_seconds.at(group); });
  const auto events = events_in(gpu, periods.all[periods.median]);
  steady.events = static_cast<double>(events.size());
  steady.events_in_graphs = static_cast<double>(std::ranges::count(events, true, &GpuEvent::in_graph));
  spread_the_stalls(times, steady.traced);
  return steady;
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

  std::vector<StepTimes> times;
  for (const Period& period : periods.all) times.push_back(times_of(gpu, period));
  SteadySteps steady = summary_of(gpu, periods, times);
  // The mean of stalls needs many of them.
  const bool is_unsure = steady.traced.stall_seconds > 0 ||
                         (periods.all.size() <= most_layers && may_be_a_layer(gpu, step)) ||
                         may_be_planning(gpu, step) || steady.traced.left_out > 1 - nearly_all;
  const bool is_warming_up = program.last_new_kernel > std::min(span.from, span.to - steady_after) &&
                             (is_unsure || events_in(gpu, step).size() <= most_events_of_a_trial);
  if (!program.has_ended &&
      (is_warming_up || loads_weights(gpu, step) || !has_settled(times, steady.traced.same_work) ||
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
