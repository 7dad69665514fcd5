#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/evidence/window.hpp"

namespace truepeak::core {

// The values that this field has in some readings.
template <typename Value>
std::vector<Value> known(std::span<const Reading> readings, std::optional<Value> Reading::*field) {
  std::vector<Value> values;
  for (const Reading& reading : readings) {
    if (const auto& value = reading.*field) values.push_back(*value);
  }
  return values;
}

std::optional<double> mean_if_any(const std::vector<double>& values);
std::optional<double> median_if_any(std::vector<double> values);

// All of these need at least one value.
double median(std::vector<double> values);

// The samples as one: total work, total time, and the clock averaged over time.
Sample combine(std::span<const Sample> samples);

inline double rate_of(const Sample& sample) { return sample.work / sample.seconds; }

// The sample with the median rate.
Sample median_sample(std::span<const Sample> samples);

// The standard deviation of the samples' rates over their mean.
double spread(std::span<const Sample> samples);

// The change of rate from the first fifth of the time to the last.
double drift(std::span<const Sample> samples);

}  // namespace truepeak::core
