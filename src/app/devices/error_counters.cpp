#include "app/devices/error_counters.hpp"

#include <fmt/core.h>

#include <utility>

namespace truepeak::app {

ErrorCounters::ErrorCounters(measure::Sensor* sensor) : sensor_(sensor) {
  if (sensor_ == nullptr) return;
  const core::ErrorCounts counts = sensor_->error_counts();
  health_ = {counts, counts};
}

void ErrorCounters::check(core::Result& result) {
  if (!health_) return;
  const core::ErrorCounts earlier = std::exchange(health_->after, sensor_->error_counts());
  const std::uint64_t errors = core::growth(earlier.ecc_uncorrected, health_->after.ecc_uncorrected).value_or(0);
  if (errors > 0)
    result.outcome = core::Failed{fmt::format("the board counted new uncorrectable memory errors: {}", errors)};
}

}  // namespace truepeak::app
