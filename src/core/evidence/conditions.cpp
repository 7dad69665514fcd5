#include "core/evidence/conditions.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/evidence/statistics.hpp"

namespace truepeak::core {
namespace {

template <typename Value, typename Size = std::identity>
std::optional<Value> largest(const std::vector<Value>& values, Size size = {}) {
  if (values.empty()) return std::nullopt;
  return std::ranges::max(values, {}, size);
}

std::optional<std::pair<double, double>> range_if_moved(const std::vector<double>& watts) {
  if (watts.empty()) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(watts);
  return highest - lowest >= 1 ? std::optional(std::pair{lowest, highest}) : std::nullopt;
}

std::optional<std::uint64_t> majority_bits(const std::vector<std::uint64_t>& masks) {
  if (masks.empty()) return std::nullopt;
  std::uint64_t bits = 0;
  const std::uint64_t seen = std::accumulate(masks.begin(), masks.end(), std::uint64_t{0}, std::bit_or{});
  for (std::uint64_t bit = 1; bit != 0; bit <<= 1U) {
    if ((seen & bit) == 0) continue;
    const auto count = std::ranges::count_if(masks, [bit](std::uint64_t mask) { return (mask & bit) != 0; });
    if (2 * count > std::ssize(masks)) bits |= bit;
  }
  return bits;
}

}  // namespace

bool is_credible_power(double power_w, std::optional<double> limit_w) {
  constexpr double most_overshoot = 2;
  return !limit_w || *limit_w <= 0 || power_w <= most_overshoot * *limit_w;
}

void set_aside_false_power(Conditions& conditions, std::optional<double> limit_w) {
  if (conditions.power_w && !is_credible_power(*conditions.power_w, limit_w))
    conditions.false_power_w = std::exchange(conditions.power_w, std::nullopt);
}

Conditions conditions_of(std::span<const Reading> readings) {
  const auto limits = known(readings, &Reading::power_limit_w);
  const auto moved = range_if_moved(limits);
  auto powers = known(readings, &Reading::power_w);
  const auto highest_power = largest(powers);
  std::erase_if(powers, [limit = largest(limits)](double watts) { return !is_credible_power(watts, limit); });
  return {
      .memory_clock_mhz = median_if_any(known(readings, &Reading::memory_clock_mhz)),
      .power_w = mean_if_any(powers),
      .false_power_w = powers.empty() ? highest_power : std::nullopt,
      .power_limit_w = moved ? mean_if_any(limits) : median_if_any(limits),
      .power_limit_range_w = moved,
      .temperature_c = median_if_any(known(readings, &Reading::temperature_c)),
      .thermal_margin_c = median_if_any(known(readings, &Reading::thermal_margin_c)),
      .reasons = majority_bits(known(readings, &Reading::reasons)),
      .other_processes = largest(known(readings, &Reading::other_processes)),
      .link = largest(known(readings, &Reading::link), [](Link link) { return signalling_rate(link).value_or(0); })};
}

}  // namespace truepeak::core
