// NVML. Like an older driver, it lacks some of the newer functions.

#include <nvml.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "scripted/machine.hpp"

namespace {

using scripted::gpu_of;

// What the script lacks is not supported, as on a GeForce.
template <typename Value>
nvmlReturn_t from_script(nvmlDevice_t device, const char* key, Value* value, double scale = 1) {
  const nlohmann::json& script = gpu_of(device).state();
  if (!script.contains(key)) return NVML_ERROR_NOT_SUPPORTED;
  *value = static_cast<Value>(script.at(key).get<double>() * scale);
  return NVML_SUCCESS;
}

template <typename Value, typename Given>
nvmlReturn_t give(Value* value, Given given) {
  *value = static_cast<Value>(given);
  return NVML_SUCCESS;
}

nvmlReturn_t give_text(char* text, unsigned length, const char* given) {
  std::snprintf(text, length, "%s", given);
  return NVML_SUCCESS;
}

nvmlReturn_t find_gpu(char digit, nvmlDevice_t* device) {
  *device = reinterpret_cast<nvmlDevice_t>(&scripted::machine().gpus.at(static_cast<std::size_t>(digit - '0')));
  return NVML_SUCCESS;
}

truepeak::core::Link max_link(nvmlDevice_t device) {
  return truepeak::core::parse_link(gpu_of(device).script.at("max_link").get<std::string>()).value();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
nvmlReturn_t nvmlInit_v2() { return scripted::machine().script.value("nvml_error", NVML_SUCCESS); }
const char* nvmlErrorString(nvmlReturn_t) { return "Driver/library version mismatch"; }
nvmlReturn_t nvmlSystemGetDriverVersion(char* text, unsigned length) { return give_text(text, length, "580.00.01"); }
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  return find_gpu(uuid[std::strlen("GPU-a")], device);
}
nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* address, nvmlDevice_t* device) {
  return find_gpu(address[std::strlen("0000:A")], device);
}
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) { return give(count, scripted::machine().gpus.size()); }
nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  const auto& gpus = scripted::machine().gpus;
  return give(index, std::ranges::find(gpus, &gpu_of(device), [](const auto& gpu) { return &gpu; }) - gpus.begin());
}
nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t, char* text, unsigned length) {
  return give_text(text, length, "1650000000001");
}
nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t, char* text, unsigned length) {
  return give_text(text, length, "96.00.00.00.01");
}
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  if (type == NVML_CLOCK_MEM) return give(clock, gpu_of(device).memory_clock_mhz());
  // The driver's clock lags behind short work, and follows only a steady load.
  const bool steady = gpu_of(device).load() != nullptr && gpu_of(device).throttled;
  return from_script(device, steady ? "throttled_mhz" : "clock_mhz", clock);
}
nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t, unsigned* clock) {
  return from_script(device, "clock_mhz", clock);
}
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* power) {
  return from_script(device, gpu_of(device).throttled ? "throttled_w" : "light_load_w", power, 1000);
}
nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* limit) {
  const nlohmann::json& script = gpu_of(device).state();
  // A laptop lends the CPU's share of the power to the GPU, and takes it back.
  static std::atomic<unsigned> polls = 0;
  return from_script(device, script.contains("lent_limit_w") && ++polls % 2 == 0 ? "lent_limit_w" : "limit_w", limit,
                     1000);
}
nvmlReturn_t nvmlDeviceGetDriverModel(nvmlDevice_t device, nvmlDriverModel_t* current, nvmlDriverModel_t* pending) {
  const nlohmann::json& script = gpu_of(device).script;
  if (!script.contains("driver_model")) return NVML_ERROR_NOT_SUPPORTED;
  *pending = NVML_DRIVER_MCDM;
  return give(current, script.at("driver_model") == "tcc" ? NVML_DRIVER_WDM : NVML_DRIVER_WDDM);
}
nvmlReturn_t nvmlDeviceGetVirtualizationMode(nvmlDevice_t device, nvmlGpuVirtualizationMode_t* mode) {
  const nlohmann::json& script = gpu_of(device).script;
  if (!script.contains("virtualization_mode")) return NVML_ERROR_NOT_SUPPORTED;
  return give(mode, script.at("virtualization_mode").get<nvmlGpuVirtualizationMode_t>());
}
nvmlReturn_t nvmlDeviceGetPowerManagementDefaultLimit(nvmlDevice_t device, unsigned* limit) {
  return from_script(device, "default_limit_w", limit, 1000);
}
nvmlReturn_t nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t device, unsigned* lowest, unsigned* highest) {
  *lowest = 0;
  return from_script(device, "max_limit_w", highest, 1000);
}
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t, unsigned* celsius) {
  return from_script(device, "celsius", celsius);
}
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long* reasons) {
  return from_script(device, "reasons", reasons, gpu_of(device).throttled ? 1 : 0);
}
// An idle link trains down.
nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return give(generation, gpu_of(device).link_awake ? gpu_of(device).link().generation : 1);
}
nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* lanes) {
  return give(lanes, gpu_of(device).link().lanes);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return give(generation, max_link(device).generation);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned* lanes) {
  return give(lanes, max_link(device).lanes);
}
nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type, nvmlEccCounterType_t,
                                         unsigned long long* count) {
  if (gpu_of(device).script.value("ecc", 0) == 0) return NVML_ERROR_NOT_SUPPORTED;
  return give(count, type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED ? gpu_of(device).uncorrectable_errors.load() : 3U);
}
nvmlReturn_t nvmlDeviceGetPcieReplayCounter(nvmlDevice_t device, unsigned* count) {
  return give(count, 7 + (gpu_of(device).link_awake ? gpu_of(device).script.value("replays", 0) : 0));
}
nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned* correctable, unsigned* uncorrectable,
                                       unsigned* pending, unsigned* failed) {
  *uncorrectable = *pending = 0;
  *failed = gpu_of(device).script.value("remap_failed", 0U);
  return from_script(device, "remapped_rows", correctable);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
