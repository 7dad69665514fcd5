#include "app/devices/failures.hpp"

#include <fmt/core.h>

#include <utility>

#include "measure/workload.hpp"

namespace truepeak::app {

bool attempt(core::Result& result, const std::function<void()>& step) {
  try {
    step();
  } catch (const measure::CannotRun& error) {
    result.outcome = core::Unavailable{error.what()};
  } catch (const std::bad_alloc&) {
    result.outcome = core::Unavailable{"too little host memory"};
  } catch (const measure::WrongResult& error) {
    result.outcome = core::Failed{fmt::format("wrong result: {}", error.what())};
  } catch (const measure::DeviceFault& error) {
    result.outcome = core::Failed{fmt::format("the device failed: {}", error.what())};
    return false;
  }
  return true;
}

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
    result.outcome = core::Failed{fmt::format("the GPU reported new uncorrectable memory errors: {}", errors)};
}

}  // namespace truepeak::app
