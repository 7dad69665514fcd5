#include "core/subjects/step/timing/step_summary.hpp"

#include <algorithm>
#include <map>

#include "core/evidence/statistics.hpp"
#include "core/ledger/policy.hpp"
#include "core/subjects/step/reading/step_times.hpp"

namespace truepeak::core {
namespace {

// Between the first and the second half of the steps. A host's speed wanders far more than a GPU's.
constexpr double most_change_in_work = 1.1;
constexpr double most_change_in_period = 1.4;
constexpr double same_work_from = 0.8;  // of the steps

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

bool do_the_same_work(const std::vector<StepTimes>& steps) {
  std::map<std::uint64_t, double> counts;
  double most = 0;
  for (const StepTimes& step : steps) most = std::max(most, ++counts[step.fingerprint]);
  return most >= same_work_from * static_cast<double>(steps.size());
}

// With too few workers, a loader has several batches ready at once and then none. The median step then has no wait, or
// the whole of it, and only the mean tells the program's speed. A stall that happens once is left out.
void spread_the_stalls(std::span<const StepTimes> steps, TimedSteps& timed) {
  std::vector<double> idle;
  for (const StepTimes& step : steps) idle.push_back(step.idle_seconds());
  std::ranges::sort(idle);
  const double usual = idle[idle.size() / 4];
  const double unstalled = timed.seconds - timed.idle_seconds + usual;
  const auto has_stalls = [&](std::span<const StepTimes> half) {
    double lost = 0;
    for (const StepTimes& step : half)
      if (2 * (step.idle_seconds() - usual) > unstalled) lost += step.idle_seconds() - usual;
    return lost > policy::limited_above * unstalled * static_cast<double>(half.size());
  };
  if (!has_stalls(steps.first(steps.size() / 2)) || !has_stalls(steps.subspan(steps.size() / 2))) return;
  timed.idle_seconds = mean_idle_seconds(steps);
  timed.stall_seconds = std::max(0.0, timed.idle_seconds - usual);
  timed.seconds = unstalled + timed.stall_seconds;
  timed.uneven.reset();
}

double share_left_out(const std::vector<Period>& periods) {
  Nanoseconds covered = 0;
  for (const Period& period : periods) covered += period.to - period.from;
  return std::max(0.0,
                  1 - static_cast<double>(covered) / static_cast<double>(periods.back().to - periods.front().from));
}

}  // namespace

SteadySteps summary_of(const GpuTrace& gpu, const Periods& periods) {
  std::vector<StepTimes> times;
  for (const Period& period : periods.all) times.push_back(times_of(gpu, period));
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
  steady.has_settled = has_settled(times, steady.traced.same_work);
  spread_the_stalls(times, steady.traced);
  return steady;
}

}  // namespace truepeak::core
