#include "telemetry/nvml.hpp"

#include <algorithm>
#include <array>

#include "platform/system.hpp"
#include "telemetry/nvml_abi.hpp"

namespace truepeak::telemetry {
namespace {

using Count = unsigned long long;
using Text = std::array<char, 96>;

// Every function is optional: NVML drops old ones, and old drivers lack new ones.
template <typename... Arguments>
nvml::Status call(const platform::SharedLibrary& library, const char* name, Arguments... arguments) {
  auto* function = library.find<nvml::Status(Arguments...)>(name);
  return function != nullptr ? function(arguments...) : -1;
}

template <typename Value>
std::optional<double> thousandths(std::optional<Value> value) {
  if (!value) return std::nullopt;
  return static_cast<double>(*value) / 1000;
}

std::vector<std::string> library_names() {
  if (platform::on_windows) return {"nvml.dll", R"(C:\Program Files\NVIDIA Corporation\NVSMI\nvml.dll)"};
  return {"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"};
}

}  // namespace

NvmlSensor::NvmlSensor(platform::SharedLibrary library, void* handle)
    : library_(library), handle_(handle), processes_before_(processes()) {}

template <typename Value, typename... Selectors>
std::optional<Value> NvmlSensor::get(const char* function, Selectors... selectors) const {
  Value value{};
  if (call(library_, function, handle_, selectors..., &value) != nvml::success) return std::nullopt;
  return value;
}

std::optional<std::string> NvmlSensor::text(const char* function) const {
  Text buffer{};
  if (call(library_, function, handle_, buffer.data(), unsigned{sizeof buffer - 1}) != nvml::success)
    return std::nullopt;
  return buffer.data();
}

std::optional<core::Link> NvmlSensor::link(const char* generation, const char* width) const {
  const core::Link found{get<int>(generation).value_or(0), get<int>(width).value_or(0)};
  if (found.generation <= 0 || found.lanes <= 0) return std::nullopt;
  return found;
}

// The plain call averages over a second on recent boards, which is longer than some windows.
std::optional<double> NvmlSensor::power_w() const {
  nvml::FieldValue field{.id = nvml::instant_power_field};
  const bool instant = call(library_, "nvmlDeviceGetFieldValues", handle_, 1, &field) == nvml::success &&
                       field.status == nvml::success && field.type == nvml::unsigned_type;
  return thousandths(instant ? field.as_unsigned : get<unsigned>("nvmlDeviceGetPowerUsage"));
}

std::optional<double> NvmlSensor::temperature_c() const {
  if (const auto reading = get<nvml::Temperature>("nvmlDeviceGetTemperatureV")) return reading->celsius;
  return get<unsigned>("nvmlDeviceGetTemperature", nvml::gpu_sensor);
}

std::optional<int> NvmlSensor::processes() const {
  unsigned count = 0;
  const nvml::Status status =
      call(library_, "nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, static_cast<void*>(nullptr));
  if (status != nvml::success && status != nvml::insufficient_size) return std::nullopt;
  return static_cast<int>(count);
}

void NvmlSensor::discount_own_process() { own_processes_ = processes() > processes_before_ ? 1 : 0; }

core::Reading NvmlSensor::read() {
  core::Reading reading{.clock_mhz = get<unsigned>("nvmlDeviceGetClockInfo", nvml::sm_clock),
                        .memory_clock_mhz = get<unsigned>("nvmlDeviceGetClockInfo", nvml::memory_clock),
                        .power_w = power_w(),
                        .power_limit_w = thousandths(get<unsigned>("nvmlDeviceGetEnforcedPowerLimit")),
                        .energy_j = thousandths(get<Count>("nvmlDeviceGetTotalEnergyConsumption")),
                        .temperature_c = temperature_c(),
                        .reasons = get<Count>("nvmlDeviceGetCurrentClocksEventReasons"),
                        .link = link("nvmlDeviceGetCurrPcieLinkGeneration", "nvmlDeviceGetCurrPcieLinkWidth")};
  if (!reading.reasons) reading.reasons = get<Count>("nvmlDeviceGetCurrentClocksThrottleReasons");
  if (const auto margin = get<nvml::Margin>("nvmlDeviceGetMarginTemperature"))
    reading.thermal_margin_c = margin->celsius;
  if (const auto count = processes()) reading.other_processes = std::max(*count - own_processes_, 0);
  return reading;
}

core::ErrorCounts NvmlSensor::error_counts() {
  const char* ecc = "nvmlDeviceGetTotalEccErrors";
  core::ErrorCounts counts{.ecc_corrected = get<Count>(ecc, nvml::corrected_errors, nvml::since_driver_load),
                           .ecc_uncorrected = get<Count>(ecc, nvml::uncorrected_errors, nvml::since_driver_load),
                           .pcie_replays = get<unsigned>("nvmlDeviceGetPcieReplayCounter")};
  unsigned correctable = 0;
  unsigned uncorrectable = 0;
  unsigned pending = 0;
  if (const auto failed = get<unsigned>("nvmlDeviceGetRemappedRows", &correctable, &uncorrectable, &pending)) {
    counts.rows_remapped_correctable = correctable;
    counts.rows_remapped_uncorrectable = uncorrectable;
    counts.remap_pending = pending != 0;
    counts.remap_failed = *failed != 0;
  }
  return counts;
}

core::BoardSettings NvmlSensor::settings() const {
  return {.serial = text("nvmlDeviceGetSerial"),
          .vbios = text("nvmlDeviceGetVbiosVersion"),
          .max_clock_mhz = get<unsigned>("nvmlDeviceGetMaxClockInfo", nvml::sm_clock),
          .default_power_limit_w = thousandths(get<unsigned>("nvmlDeviceGetPowerManagementDefaultLimit")),
          .max_link = link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth")};
}

Nvml::Nvml() : library_(platform::SharedLibrary::open("TRUEPEAK_NVML", library_names(), problem_)) {
  if (!library_) return;
  const nvml::Status status = call(*library_, "nvmlInit_v2");
  problem_ = "it does not know this GPU";
  if (status == nvml::success) return;
  auto* describe = library_->find<const char*(nvml::Status)>("nvmlErrorString");
  problem_ = describe != nullptr ? describe(status) : "it did not start";
  library_.reset();
}

std::optional<std::string> Nvml::driver_version() const {
  Text buffer{};
  if (!library_ ||
      call(*library_, "nvmlSystemGetDriverVersion", buffer.data(), unsigned{sizeof buffer - 1}) != nvml::success) {
    return std::nullopt;
  }
  return buffer.data();
}

// NVML's indices ignore CUDA's order. A MIG slice's UUID is not found here, and its PCI address leads
// to the whole card, which is what has the sensors.
std::unique_ptr<NvmlSensor> Nvml::sensor_for(const core::Device& device) const {
  nvml::Handle handle = nullptr;
  const auto finds = [&](const char* function, const std::optional<std::string>& key) {
    return library_ && key && call(*library_, function, key->c_str(), &handle) == nvml::success;
  };
  const bool whole_card = device.uuid.value_or("").starts_with("GPU-");
  if ((whole_card && finds("nvmlDeviceGetHandleByUUID", device.uuid)) ||
      finds("nvmlDeviceGetHandleByPciBusId_v2", device.gpu->pci_address)) {
    return std::make_unique<NvmlSensor>(*library_, handle);
  }
  return nullptr;
}

}  // namespace truepeak::telemetry
