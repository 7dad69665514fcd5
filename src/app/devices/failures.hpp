#pragma once

// The ways in which a measurement can fail.

#include <functional>
#include <optional>

#include "measure/sensor.hpp"

namespace truepeak::app {

// Runs a step of a measurement, and turns its failure into the result's outcome. False if the device failed, so that
// nothing more can run on it.
[[nodiscard]] bool attempt(core::Result& result, const std::function<void()>& step);

// A board's error counters, from the start of the work on it.
class ErrorCounters {
 public:
  explicit ErrorCounters(measure::Sensor* sensor);  // null without telemetry

  // Fails the result if the board has counted uncorrectable memory errors since the last call.
  void check(core::Result& result);

  [[nodiscard]] const std::optional<core::Health>& health() const { return health_; }

 private:
  measure::Sensor* sensor_;
  std::optional<core::Health> health_;
};

}  // namespace truepeak::app
