#include "core/evidence/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace truepeak::core {

std::optional<double> mean_if_any(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<double> median_if_any(std::vector<double> values) {
  return values.empty() ? std::nullopt : std::optional(median(std::move(values)));
}

double median(std::vector<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

Sample combine(std::span<const Sample> samples) {
  Sample total;
  double megacycles = 0;
  double clocked_seconds = 0;
  for (const Sample& sample : samples) {
    total.seconds += sample.seconds;
    total.work += sample.work;
    if (!sample.clock_mhz) continue;
    megacycles += *sample.clock_mhz * sample.seconds;
    clocked_seconds += sample.seconds;
  }
  if (clocked_seconds > 0) total.clock_mhz = megacycles / clocked_seconds;
  return total;
}

Sample median_sample(std::span<const Sample> samples) {
  std::vector<Sample> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted, {}, rate_of);
  return sorted.at(sorted.size() / 2);
}

double spread(std::span<const Sample> samples) {
  if (samples.size() < 2) return 0;
  const auto count = static_cast<double>(samples.size());
  double mean = 0;
  for (const Sample& sample : samples) mean += rate_of(sample) / count;
  double squares = 0;
  for (const Sample& sample : samples) squares += std::pow(rate_of(sample) - mean, 2);
  return std::sqrt(squares / (count - 1)) / mean;
}

double drift(std::span<const Sample> samples) {
  // A soak's older samples have been merged into longer ones, so count by time.
  const double fifth = combine(samples).seconds / 5;
  const auto count_in_fifth = [fifth](auto sample) {
    std::size_t count = 0;
    for (double seconds = 0; seconds < fifth; ++sample, ++count) seconds += sample->seconds;
    return count;
  };
  return rate_of(combine(samples.last(count_in_fifth(samples.rbegin())))) /
             rate_of(combine(samples.first(count_in_fifth(samples.begin())))) -
         1;
}

}  // namespace truepeak::core
