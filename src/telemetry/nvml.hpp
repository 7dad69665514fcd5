#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/catalog/device.hpp"
#include "core/evidence/peer_path.hpp"
#include "telemetry/board_sensor.hpp"
#include "telemetry/nvml_device.hpp"

namespace truepeak::telemetry {

class NvmlSensor : public BoardSensor {
 public:
  NvmlSensor(NvmlDevice device, bool integrated);

  core::Reading read() override;
  core::ErrorCounts error_counts() override;
  [[nodiscard]] core::BoardSettings settings() const override;

  // Process ids in a container are not ours to match, so we count the processes before and after to learn whether NVML
  // lists this one.
  void discount_own_process() override;

 private:
  [[nodiscard]] std::optional<std::string> text(const char* function) const;
  [[nodiscard]] std::optional<core::Link> link(const char* generation, const char* width) const;
  [[nodiscard]] std::optional<double> power_w() const;
  [[nodiscard]] std::optional<double> temperature_c() const;
  [[nodiscard]] std::optional<int> processes() const;

  NvmlDevice device_;
  bool integrated_;
  std::optional<int> processes_before_;
  int own_processes_ = 0;
  bool hides_processes_ = false;
};

// NVIDIA's management library, which comes with the driver.
class Nvml {
 public:
  Nvml();

  // Why there is no telemetry.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] std::optional<std::string> driver_version() const;

  // Null where NVML is missing or does not know the device.
  [[nodiscard]] std::unique_ptr<NvmlSensor> sensor_for(const core::Device& device) const;
  [[nodiscard]] std::unique_ptr<Meter> meter_for(const core::Device& device, bool tell_new_processes) const;
  [[nodiscard]] std::optional<core::PeerPath> path_for(const core::Device& source, const core::Device& peer) const;

 private:
  [[nodiscard]] std::optional<NvmlDevice> find(const char* function, const std::optional<std::string>& key) const;
  [[nodiscard]] std::optional<NvmlDevice> board_of(const core::Device& device) const;

  std::string problem_;
  std::optional<platform::SharedLibrary> library_;
};

}  // namespace truepeak::telemetry
