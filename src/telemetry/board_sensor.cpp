#include "telemetry/board_sensor.hpp"

#include "core/base/text.hpp"
#include "platform/system.hpp"
#include "telemetry/jetson.hpp"
#include "telemetry/nvml.hpp"
#include "telemetry/pci.hpp"

namespace truepeak::telemetry {

void Meter::record(const core::Reading& reading, core::Interval& interval) {
  using core::Signal;
  interval[Signal::reported_clock_mhz] = reading.clock_mhz;
  interval[Signal::memory_clock_mhz] = reading.memory_clock_mhz;
  interval[Signal::power_w] = reading.power_w;
  interval[Signal::power_limit_w] = reading.power_limit_w;
  interval[Signal::temperature_c] = reading.temperature_c;
  interval[Signal::thermal_margin_c] = reading.thermal_margin_c;
  if (reading.link) {
    interval[Signal::link_generation] = reading.link->generation;
    interval[Signal::link_lanes] = reading.link->lanes;
  }
  for (const auto& [signal, bit] : core::reason_signals) {
    if (reading.reasons) interval[signal] = (*reading.reasons & bit) != 0 ? 1 : 0;
  }
}

// A Jetson's NVML has neither its clocks nor its power mode.
std::unique_ptr<BoardSensor> open_sensor(const core::Device& device) {
  if (auto sensor = device.gpu.value().integrated ? jetson_sensor() : nullptr) return sensor;
  return nvml_sensor(device);
}

std::unique_ptr<Meter> open_meter(const core::Device& device, bool tell_new_processes) {
  auto meter = nvml_meter(device, tell_new_processes);
  return device.gpu.value().integrated ? jetson_meter(std::move(meter)) : std::move(meter);
}

std::string why_unread(const core::Device& device) {
  return device.gpu.value().model ? "/sys has neither this module's clocks nor its temperature"
                                  : "NVML is unavailable (" + nvml_problem() + ")";
}

core::BoardSettings settings_of(const core::Device& device, const BoardSensor* sensor) {
  core::BoardSettings settings = sensor != nullptr ? sensor->settings() : core::BoardSettings{};
  const core::GpuFacts& gpu = device.gpu.value();
  if (gpu.integrated) return settings;
  if (gpu.pci_address) settings.slot_lanes = slot_lanes(*gpu.pci_address);
  if (platform::on_windows && !settings.driver_model) settings.driver_model = core::DriverModel::wddm;
  if (under_wsl()) settings.driver_model = core::DriverModel::wsl;
  settings.on_battery = platform::on_battery();
  if (settings.on_battery.has_value()) settings.power_mode = platform::power_plan();
  return settings;
}

bool under_wsl() {
  const auto release = platform::first_line(platform::system_path("/proc/sys/kernel/osrelease"));
  return core::lower_case(release.value_or("")).find("microsoft") != std::string::npos;
}

}  // namespace truepeak::telemetry
