#pragma once

// The ways in which a measurement can fail.

#include <functional>
#include <optional>
#include <string>

#include "measure/sensor.hpp"

namespace truepeak::app {

// Follows all the work on one device, from the start.
class Failures {
 public:
  explicit Failures(measure::Sensor* sensor);  // null without telemetry

  // Runs a step of a measurement, and turns its failure into the result's outcome. Once the device itself has failed,
  // nothing more runs.
  void run(core::Result& result, const std::function<void()>& step);

  // Fails the result if the board has counted uncorrectable memory errors since the last call.
  void check_counters(core::Result& result);

  void run_and_check(core::Result& result, const std::function<void()>& step);

  [[nodiscard]] bool device_failed() const { return device_failed_in_.has_value(); }
  [[nodiscard]] const std::optional<core::Health>& health() const { return health_; }

 private:
  measure::Sensor* sensor_;
  std::optional<core::Health> health_;
  std::optional<std::string> device_failed_in_;
};

}  // namespace truepeak::app
