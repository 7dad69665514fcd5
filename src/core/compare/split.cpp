#include <algorithm>
#include <cmath>
#include <vector>

#include "core/compare/noise.hpp"
#include "core/compare/outliers.hpp"

namespace truepeak::core::compare {
namespace {

// One board may be lucky, and in a large fleet a few may. Nor is one slow board a group.
constexpr std::size_t fewest_in_a_group = 2;
constexpr double least_faster_share = 0.02;
// Fewer hardly move the median, so they show as outliers anyway.
constexpr double least_slower_share = 0.25;

double lower_median(std::span<const double> rising) { return rising[(rising.size() - 1) / 2]; }

// The standard deviation, from the median distance to the median.
double deviation_of(std::span<const double> rising) {
  constexpr double deviations_in_normal_scatter = 1.4826;
  std::vector<double> distances;
  for (const double speed : rising) distances.push_back(std::abs(speed - lower_median(rising)));
  std::ranges::sort(distances);
  return deviations_in_normal_scatter * distances[distances.size() / 2];
}

// Starts at the top, and takes in all that lie within `reach` below the group's median until no more do. In a fleet
// that is one group, this slides down to its middle.
std::size_t start_of_fastest_group(std::span<const double> speeds, std::size_t fewest, double reach) {
  for (std::size_t start = speeds.size() - fewest;;) {
    const double least = lower_median(speeds.subspan(start)) * (1 - reach);
    const auto next = static_cast<std::size_t>(std::ranges::lower_bound(speeds, least) - speeds.begin());
    if (next >= start) return next;
    start = next;
  }
}

}  // namespace

std::optional<Split> find_split(std::span<const double> speeds, double noise) {
  const auto share_of_all = [&](double share) {
    return std::max(fewest_in_a_group, static_cast<std::size_t>(std::ceil(share * static_cast<double>(speeds.size()))));
  };
  const std::size_t fewest_faster = share_of_all(least_faster_share);
  if (speeds.size() < fewest_faster) return std::nullopt;
  const double reach = noise / 2;
  const std::size_t start = start_of_fastest_group(speeds, fewest_faster, reach);
  const auto slower = speeds.first(start);
  const auto faster = speeds.subspan(start);
  if (faster.size() < fewest_faster || slower.size() < share_of_all(least_slower_share)) return std::nullopt;

  const Split split{slower.size(), lower_median(slower), lower_median(faster)};
  if (split.slower_median >= split.faster_median * (1 - noise)) return std::nullopt;
  // The ends of one wide group are far apart too. Two have a gap between them, or in a large fleet, narrow peaks.
  const bool has_gap = slower.back() < faster.front() * (1 - reach);
  const bool has_peaks = slower.size() >= fewest_for_a_scatter &&
                         split.faster_median - split.slower_median > outlier_deviations * deviation_of(slower);
  return has_gap || has_peaks ? std::optional(split) : std::nullopt;
}

}  // namespace truepeak::core::compare
