#include "app/devices/failures.hpp"

#include <fmt/core.h>

#include <utility>

#include "measure/workload.hpp"

namespace truepeak::app {

Failures::Failures(measure::Sensor* sensor) : sensor_(sensor) {
  if (sensor_ == nullptr) return;
  const core::ErrorCounts counts = sensor_->error_counts();
  health_ = {counts, counts};
}

void Failures::run(core::Result& result, const std::function<void()>& step) {
  if (device_failed_in_) {
    result.outcome = core::Failed{"not run, because the device failed in " + *device_failed_in_};
    return;
  }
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
    device_failed_in_ = result.id;
  }
}

void Failures::check_counters(core::Result& result) {
  if (!health_) return;
  const core::ErrorCounts earlier = std::exchange(health_->after, sensor_->error_counts());
  const std::uint64_t errors = core::growth(earlier.ecc_uncorrected, health_->after.ecc_uncorrected).value_or(0);
  if (errors > 0)
    result.outcome = core::Failed{fmt::format("the GPU reported new uncorrectable memory errors: {}", errors)};
}

void Failures::run_and_check(core::Result& result, const std::function<void()>& step) {
  const bool runs = !device_failed();
  run(result, step);
  if (runs) check_counters(result);
}

}  // namespace truepeak::app
