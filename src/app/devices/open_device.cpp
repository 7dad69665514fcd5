#include "app/devices/open_device.hpp"

#include <fmt/core.h>

#include "app/devices/device_notes.hpp"
#include "backends/cpu/cpu_backend.hpp"
#include "backends/cuda/cuda_backend.hpp"
#include "backends/vulkan/vulkan_backend.hpp"
#include "telemetry/nvml.hpp"
#include "telemetry/pci.hpp"

namespace truepeak::app {

OpenDevice OpenDevice::for_gpu(core::Device device) {
  OpenDevice opened;
  auto sensor = telemetry::open_sensor(device);
  device.settings = telemetry::settings_of(device, sensor.get());
  const auto& address = device.gpu->pci_address;
  opened.target_ = cuda::open_gpu(device, address ? telemetry::processors_near(*address) : std::vector<int>{});

  opened.notes_ = notes_on(device);
  if (sensor) {
    sensor->discount_own_process();
    if (const auto note = note_on_missing_readings(device, sensor->read())) opened.notes_.push_back(*note);
  } else {
    opened.notes_.push_back(fmt::format(
        "{}, so power, temperature{} are unknown. The clock is still counted.", telemetry::why_unread(device),
        device.gpu->integrated ? " and throttle reasons" : ", throttle reasons and the link"));
  }
  if (const auto version = telemetry::driver_version()) opened.libraries_["driver"] = *version;
  opened.sensor_ = std::move(sensor);
  return opened;
}

OpenDevice OpenDevice::for_cpu() {
  OpenDevice opened;
  opened.target_ = cpu::open_cpu();
  return opened;
}

measure::Target& OpenDevice::target_for(const measure::Benchmark& benchmark) const {
  if (benchmark.id != "raytrace" || !target_->device().gpu) return *target_;
  if (!vulkan_) vulkan_ = vulkan::open_gpu(target_->device());
  return *vulkan_;
}

core::Libraries OpenDevice::libraries() const {
  core::Libraries all = libraries_;
  all.merge(target_->libraries());
  if (vulkan_) all.merge(vulkan_->libraries());
  return all;
}

std::vector<std::string> OpenDevice::notes() const {
  std::vector<std::string> all = notes_;
  for (std::string& note : target_->notes()) all.push_back(std::move(note));
  return all;
}

}  // namespace truepeak::app
