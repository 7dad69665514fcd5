#include "core/evidence/timeline.hpp"

#include <algorithm>

namespace truepeak::core {

std::optional<double> Interval::clock() const {
  return (*this)[Signal::clock_mhz] ? (*this)[Signal::clock_mhz] : (*this)[Signal::reported_clock_mhz];
}

Conditions Interval::conditions() const {
  const Interval& self = *this;
  Conditions state{.memory_clock_mhz = self[Signal::memory_clock_mhz],
                   .power_w = self[Signal::power_w],
                   .power_limit_w = self[Signal::power_limit_w],
                   .temperature_c = self[Signal::temperature_c],
                   .thermal_margin_c = self[Signal::thermal_margin_c]};
  set_aside_false_power(state, state.power_limit_w);
  for (const auto& [signal, bit] : reason_signals) {
    // A reason counts if it held for at least half of the time.
    if (const auto share = self[signal]) state.reasons = state.reasons.value_or(0) | (2 * *share >= 1 ? bit : 0);
  }
  const auto generation = self[Signal::link_generation];
  const auto lanes = self[Signal::link_lanes];
  if (generation && lanes) state.link = {static_cast<int>(*generation), static_cast<int>(*lanes)};
  return state;
}

Interval merged(std::span<const Interval> intervals) {
  Interval whole{.start = intervals.empty() ? 0 : intervals.front().start};
  for (const Interval& interval : intervals) whole.seconds += interval.seconds;
  for (std::size_t index = 0; index < whole.values.size(); ++index) {
    double sum = 0;
    double seconds = 0;
    double highest = 0;
    for (const Interval& interval : intervals) {
      const auto& value = interval.values.at(index);
      if (!value) continue;
      sum += *value * interval.seconds;
      seconds += interval.seconds;
      highest = std::max(highest, *value);
    }
    if (seconds > 0)
      whole.values.at(index) = static_cast<Signal>(index) >= Signal::memory_used_bytes ? highest : sum / seconds;
  }
  return whole;
}

void Timeline::add(const Interval& interval) {
  if (in_last_ < parts_) {
    intervals_.back() = merged(std::array{intervals_.back(), interval});
    ++in_last_;
    return;
  }
  if (intervals_.size() == most_intervals) {
    for (std::size_t pair = 0; pair < most_intervals / 2; ++pair)
      intervals_[pair] = merged(std::span(intervals_).subspan(2 * pair, 2));
    intervals_.resize(most_intervals / 2);
    parts_ *= 2;
  }
  intervals_.push_back(interval);
  in_last_ = 1;
}

}  // namespace truepeak::core
