#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/sensor.hpp"
#include "measure/workload.hpp"

namespace truepeak::app {

// An opened device with its telemetry.
class OpenDevice {
 public:
  // Throws DeviceUnusable.
  static OpenDevice for_gpu(core::Device device);
  static OpenDevice for_cpu();

  [[nodiscard]] measure::Target& target() const { return *target_; }
  // Ray tracing reaches the GPU through Vulkan, which is opened on first use. Throws CannotRun.
  [[nodiscard]] measure::Target& target_for(const measure::Benchmark& benchmark) const;
  [[nodiscard]] measure::Sensor* sensor() const { return sensor_.get(); }  // null without telemetry

  // These grow as benchmarks load their libraries, so ask last.
  [[nodiscard]] core::Libraries libraries() const;
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  std::unique_ptr<measure::Sensor> sensor_;
  std::unique_ptr<measure::Target> target_;
  mutable std::unique_ptr<measure::Target> vulkan_;
  core::Libraries libraries_;
  std::vector<std::string> notes_;
};

}  // namespace truepeak::app
