#pragma once

// A GPU's telemetry, whether NVML or a Jetson's sysfs gives it.

#include <memory>
#include <optional>

#include "core/catalog/device.hpp"
#include "core/evidence/timeline.hpp"
#include "measure/sensor.hpp"

namespace truepeak::telemetry {

class BoardSensor : public measure::Sensor {
 public:
  [[nodiscard]] virtual core::BoardSettings settings() const = 0;

  // Call this right after creating the CUDA context.
  virtual void discount_own_process() {}
};

// Reads what other processes do on a GPU, with no CUDA context.
class Meter {
 public:
  virtual ~Meter() = default;

  // For the time since the last call. Our own context, if we hold one, is not counted as a process.
  virtual void read(core::Interval& interval, bool holds_context) = 0;

  // How busy the GPU was with the processes that were there first; nothing if there were none.
  [[nodiscard]] virtual std::optional<double> busy_before() const { return std::nullopt; }
  [[nodiscard]] virtual std::optional<double> free_memory_bytes() const { return std::nullopt; }
  [[nodiscard]] virtual bool serves_mps() const { return false; }

 protected:
  static void record(const core::Reading& reading, core::Interval& interval);
};

// These are null where nothing knows the device. With `tell_new_processes`, the processes that are there now are told
// from later ones.
std::unique_ptr<BoardSensor> open_sensor(const core::Device& device);
std::unique_ptr<Meter> open_meter(const core::Device& device, bool tell_new_processes);

// Why they are null, as a clause.
std::string why_unread(const core::Device& device);

// What the sensor, which may be null, and the operating system know.
core::BoardSettings settings_of(const core::Device& device, const BoardSensor* sensor);

bool under_wsl();

}  // namespace truepeak::telemetry
