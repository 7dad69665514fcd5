#pragma once

#include <optional>

#include "core/evidence/window.hpp"
#include "core/records/run.hpp"

namespace truepeak::measure {

// A device's telemetry. Whatever cannot be read is left empty.
class Sensor {
 public:
  virtual ~Sensor() = default;

  virtual core::Reading read() = 0;
  virtual core::ErrorCounts error_counts() = 0;

  // Whether a reading's power is that of the moment. Old drivers give only its mean over a second.
  [[nodiscard]] virtual bool power_is_instant() const { return true; }
};

// Samples a device that other processes use, at next to no cost to them.
class Probe {
 public:
  struct Sample {
    std::optional<double> clock_mhz;     // measured since the last sample
    std::optional<double> turn_seconds;  // from one of our turns on the device to the next
  };

  virtual ~Probe() = default;

  // Takes a few ms, and gives up on a device that keeps it waiting. Throws DeviceFault.
  virtual Sample sample() = 0;
};

}  // namespace truepeak::measure
