#include "app/devices/open_device.hpp"

#include <fmt/format.h>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cuda/cuda_backend.hpp"
#include "backends/vulkan/vulkan_backend.hpp"
#include "core/rules/host_advice.hpp"
#include "telemetry/nvml.hpp"
#include "telemetry/pci.hpp"

namespace truepeak::app {
namespace {

// These notes say what a reader must know about a GPU and its machine to understand the results.

std::optional<std::string> catalog_note(const core::Device& device) {
  const core::Board board = core::identify(device);
  if (board.virtual_gpu) {
    return fmt::format("This is a virtual GPU on the {}, and the hypervisor may give it only a share of the time.",
                       board.name);
  }
  if (board.rates.restricted)
    return "This is a mining card. The peaks are those of its chip, but its firmware may make some arithmetic thirty "
           "times slower.";
  if (board.confidence != core::Confidence::reported) {
    if (!board.name.starts_with("Jetson")) return std::nullopt;
    return fmt::format("The peaks are those of a {}.", board.name);
  }
  if (board.mig_slice) {
    return "This is a MIG slice, which is one part of a GPU. Its peaks come from what the driver reports. The clocks "
           "and the power are those of the whole GPU.";
  }
  if (board.rates.dense.empty()) {
    return fmt::format(
        "The catalog lacks this board and its compute capability, {}. Its peak memory bandwidth comes from what the "
        "driver reports, and its arithmetic peaks are unknown.",
        board.rates.capability);
  }
  return "The catalog lacks this board, so its peaks come from what the driver reports.";
}

std::optional<std::string> power_note(const core::Device& device) {
  const core::BoardSettings& settings = device.settings;
  if (device.gpu.value().integrated) {
    return fmt::format("This GPU shares its memory, and that memory's bandwidth, with the CPU.{}",
                       settings.power_mode ? fmt::format(" The power mode is {}.", *settings.power_mode) : "");
  }
  if (!settings.on_battery.has_value()) return std::nullopt;
  return fmt::format("The machine is on {}{}.", *settings.on_battery ? "battery" : "mains power",
                     settings.power_mode ? ", with the power plan " + *settings.power_mode : "");
}

std::optional<std::string> windows_note(const core::BoardSettings& settings) {
  if (!core::pages_memory(settings)) return std::nullopt;
  return settings.driver_model == core::DriverModel::wsl
             ? "Under WSL, Windows drives the GPU. Kernel launches take longer than on Linux, and you change its "
               "settings in Windows."
             : "Windows sends kernel launches in batches, so they take longer than on Linux.";
}

std::optional<std::string> note_on_missing_readings(const core::Device& device, const core::Reading& reading) {
  // A Jetson has no link, and shows no reason but heat.
  const bool board = !device.gpu.value().integrated;
  const std::pair<bool, std::string_view> all[] = {{!reading.power_w, "power"},
                                                   {!reading.power_limit_w && board, "the power limit"},
                                                   {!reading.temperature_c, "temperature"},
                                                   {!reading.memory_clock_mhz, "the memory clock"},
                                                   {!reading.reasons && board, "throttle reasons"},
                                                   {!reading.link && board, "the link"},
                                                   {!reading.other_processes, "other processes"}};
  std::vector<std::string_view> missing;
  for (const auto& [is_missing, name] : all) {
    if (is_missing) missing.push_back(name);
  }
  if (missing.empty()) return std::nullopt;
  return fmt::format("These readings are not reported here: {}.", fmt::join(missing, ", "));
}

std::string note_on_missing_sensor(const core::Device& device) {
  return fmt::format("{}, so power, temperature{} are unknown. The clock is still measured.",
                     telemetry::why_unread(device),
                     device.gpu.value().integrated ? " and throttle reasons" : ", throttle reasons and the link");
}

}  // namespace

OpenDevice OpenDevice::for_gpu(core::Device device) {
  OpenDevice opened;
  auto sensor = telemetry::open_sensor(device);
  device.settings = telemetry::settings_of(device, sensor.get());
  const auto& address = device.gpu.value().pci_address;
  opened.target_ = cuda::open_gpu(device, address ? telemetry::processors_near(*address) : std::vector<int>{});

  if (sensor) sensor->discount_own_process();
  for (const auto& note :
       {catalog_note(device), power_note(device), windows_note(device.settings),
        sensor ? note_on_missing_readings(device, sensor->read()) : note_on_missing_sensor(device)}) {
    if (note) opened.notes_.push_back(*note);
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
