#pragma once

#include "core/evidence/window.hpp"
#include "core/records/run.hpp"

namespace truepeak::measure {

// A device's telemetry. Whatever cannot be read is left empty.
class Sensor {
 public:
  virtual ~Sensor() = default;

  virtual core::Reading read() = 0;
  virtual core::ErrorCounts error_counts() = 0;
};

}  // namespace truepeak::measure
