#include "measure/held_power.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/evidence/statistics.hpp"

namespace truepeak::measure {
namespace {

// Over a long load, H100 and H200 boards draw from 98.5% to 100% of their limit.
constexpr double held_power_share = 0.993;
// A load whose power stays below this share is held by something else, or will be.
constexpr double reached_from_share = 0.97;
// On those boards, 1% more power buys from 0.2% to 0.6% more speed, depending on the work.
constexpr double speed_for_power = 0.4;
// A new value tells of the work in this time before the poll that brings it.
constexpr double measured_from_seconds = 0.082;
constexpr double measured_to_seconds = 0.012;

// A reading counts half if it is this far from the held power, or if the speed changed this much while it was taken.
constexpr double doubtful_distance = 0.04;
constexpr double doubtful_change = 0.01;
constexpr double certain_from_weight = 1.5;

constexpr std::size_t fewest_updates = 3;
// Beyond this, something other than the power moves the speed, and no part stands for the whole.
constexpr double widest_disagreement = 0.05;
// Work in shorter samples is prepared anew for each, in time that the readings count and the samples do not.
constexpr double shortest_sample_seconds = 0.005;
constexpr double shortest_part_seconds = 0.115;
// Among parts that miss by no more than this, the longest is best.
constexpr double negligible_miss = 0.001;

// One reading for each time that the driver has read the power anew, after the start of a load had passed.
std::vector<core::Reading> updates_in(std::span<const core::Reading> readings, double settle) {
  std::vector<core::Reading> updates;
  double last_seconds = 0;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const bool overdue = readings[i].seconds > last_seconds + 1.25 * update_seconds;
    if (readings[i].power_w == readings[i - 1].power_w && !overdue) continue;
    last_seconds = readings[i].seconds;
    if (last_seconds > settle + update_seconds / 2) updates.push_back(readings[i]);
  }
  return updates;
}

std::optional<double> rate_in(std::span<const core::Sample> samples, Part part) {
  core::Sample inside;
  double start = 0;
  for (const core::Sample& sample : samples) {
    const double overlap = std::max(0.0, std::min(start + sample.seconds, part.to) - std::max(start, part.from));
    inside.seconds += overlap;
    inside.work += overlap * core::rate_of(sample);
    start += sample.seconds;
  }
  return inside.seconds > 0 ? std::optional(core::rate_of(inside)) : std::nullopt;
}

struct Estimate {
  double rate;
  double weight;  // 1 for each reading of a steady speed at the held power
};

std::optional<Estimate> estimate_from(std::span<const core::Sample> samples, const core::Reading& update,
                                      double share_of_held_power) {
  const Part measured{update.seconds - measured_from_seconds, update.seconds - measured_to_seconds};
  const auto rate = rate_in(samples, measured);
  if (!rate) return std::nullopt;
  const double later_rate = rate_in(samples, {std::midpoint(measured.from, measured.to), measured.to}).value_or(*rate);
  const double change = 2 * (later_rate / *rate - 1);
  const double doubt = std::hypot((share_of_held_power - 1) / doubtful_distance, change / doubtful_change);
  return Estimate{*rate / std::pow(share_of_held_power, speed_for_power), 1 / (1 + doubt * doubt)};
}

std::optional<Estimate> rate_at_held_power(std::span<const core::Sample> samples,
                                           std::span<const core::Reading> updates) {
  std::vector<double> rates;
  double weighted_sum = 0;
  double weight = 0;
  bool reached = false;
  for (const core::Reading& update : updates) {
    const double watts = update.power_w.value_or(0);
    const double limit = update.power_limit_w.value_or(0);
    if (watts <= 0 || limit <= 0) continue;
    const auto estimate = estimate_from(samples, update, watts / (held_power_share * limit));
    if (!estimate) continue;
    rates.push_back(estimate->rate);
    weighted_sum += estimate->weight * estimate->rate;
    weight += estimate->weight;
    reached = reached || watts >= reached_from_share * limit;
  }
  if (rates.size() < fewest_updates || !reached) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(rates);
  if (highest / lowest - 1 >= widest_disagreement) return std::nullopt;
  return Estimate{weighted_sum / weight, weight};
}

}  // namespace

std::optional<HeldPart> part_at_held_power(std::span<const core::Sample> samples,
                                           std::span<const core::Reading> readings, double settle) {
  const auto fits_the_readings = [](const core::Sample& sample) {
    return sample.seconds >= shortest_sample_seconds && sample.seconds <= update_seconds;
  };
  if (!std::ranges::all_of(samples, fits_the_readings)) return std::nullopt;
  const auto wanted = rate_at_held_power(samples, updates_in(readings, settle));
  if (!wanted) return std::nullopt;

  const auto rank = [](const HeldPart& held) {
    return std::pair(std::max(held.miss, negligible_miss), held.part.from - held.part.to);
  };
  std::optional<HeldPart> best;
  for (double from = 0; !samples.empty(); from += samples.front().seconds, samples = samples.subspan(1)) {
    if (from + samples.front().seconds / 2 < settle) continue;
    core::Sample sum;
    for (const core::Sample& sample : samples) {
      sum.seconds += sample.seconds;
      sum.work += sample.work;
      const HeldPart held{.part = {from, from + sum.seconds},
                          .miss = std::abs(core::rate_of(sum) / wanted->rate - 1),
                          .is_certain = wanted->weight >= certain_from_weight};
      if (sum.seconds >= shortest_part_seconds && (!best || rank(held) < rank(*best))) best = held;
    }
  }
  return best;
}

}  // namespace truepeak::measure
