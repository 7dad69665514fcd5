// What NVML shows of other processes' work: the script's "load". Its keys are percentages, and MiB/s for traffic.

#include <nvml.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "scripted/machine.hpp"

struct nvmlGpmSample_st {
  nvmlDevice_t device = nullptr;
};

namespace {

// CUDA 13's number, as the scripted driver is of that version. The header of 12.9 has another, and that of 12.8 none.
constexpr unsigned thermal_slowdown_field = 269;
#if NVML_API_VERSION >= 13
static_assert(thermal_slowdown_field == NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN);
#endif

double load_of(nvmlDevice_t device, const char* key, double otherwise = 0) {
  const nlohmann::json* load = scripted::gpu_of(device).load();
  return load != nullptr ? load->value(key, otherwise) : 0;
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool is_slice(nvmlDevice_t device) {
  return scripted::gpu_of(device).script.at("name").get<std::string>().find("MIG") != std::string::npos;
}

// Windows has a process for each program that draws.
std::vector<unsigned> desktop_of(nvmlDevice_t device) {
  const nlohmann::json& script = scripted::gpu_of(device).script;
  if (!script.value("desktop", false)) return {};
  return script.value("driver_model", "") == "wddm" ? std::vector{10U, 11U, 12U, 13U} : std::vector{10U};
}

bool has_gpm(nvmlDevice_t device) { return scripted::gpu_of(device).script.value("gpm", false); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  const scripted::Gpu& gpu = scripted::gpu_of(device);
  std::vector<unsigned> ids;
  for (unsigned other = 0; other < gpu.script.value("other_processes", 0U); ++other) ids.push_back(100 + other);
  for (unsigned loading = 0; loading < load_of(device, "processes", 1); ++loading) ids.push_back(200 + loading);
  if (gpu.context_holders > 0) ids.push_back(50);
  if (gpu.script.value("driver_model", "") == "wddm") std::ranges::copy(desktop_of(device), std::back_inserter(ids));
  if (gpu.script.value("hides_processes", false)) ids.clear();
  if (std::exchange(*count, static_cast<unsigned>(ids.size())) < ids.size()) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (std::size_t index = 0; index < ids.size(); ++index) processes[index].pid = ids[index];
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                      nvmlProcessInfo_t* processes) {
  const std::vector<unsigned> ids = desktop_of(device);
  if (std::exchange(*count, static_cast<unsigned>(ids.size())) < ids.size()) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (std::size_t index = 0; index < ids.size(); ++index) processes[index].pid = ids[index];
  return NVML_SUCCESS;
}
// As on an H200, a sample goes wholly to one process: to the first other one in the load's share of "others_turns".
nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device, nvmlProcessUtilizationSample_t* samples,
                                             unsigned* count, unsigned long long last_seen) {
  if (!scripted::gpu_of(device).script.value("samples_turns", false)) return NVML_ERROR_NOT_SUPPORTED;
  if (load_of(device, "kernels") == 0) return NVML_ERROR_NOT_FOUND;
  const double share = load_of(device, "others_turns") / 100;
  const auto taken = static_cast<double>(last_seen);
  const bool theirs = std::floor((taken + 1) * share) > std::floor(taken * share);
  *samples = {.pid = theirs ? 100U : 200U,
              .timeStamp = last_seen + 1,
              .smUtil = static_cast<unsigned>(load_of(device, "kernels"))};
  *count = 1;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t*) {
  *count = scripted::gpu_of(device).script.value("mps_clients", 0U);
  return *count > 0 ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* use) {
  *use = {static_cast<unsigned>(
              std::max(load_of(device, "kernels"), scripted::gpu_of(device).script.value("others_busy", 0.0))),
          static_cast<unsigned>(load_of(device, "dram"))};
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  const scripted::Gpu& gpu = scripted::gpu_of(device);
  const double grown = gpu.context_holders > 0 ? load_of(device, "later_gib") : 0;
  memory->total = static_cast<unsigned long long>(gpu.script.at("memory_gib").get<double>() * (1U << 30U));
  memory->used = static_cast<unsigned long long>((load_of(device, "gib", 1) + grown) * (1U << 30U));
  memory->free = memory->total - memory->used;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetPcieThroughput(nvmlDevice_t device, nvmlPcieUtilCounter_t counter, unsigned* rate) {
  *rate = static_cast<unsigned>(1024 * load_of(device, counter == NVML_PCIE_UTIL_RX_BYTES ? "pcie_in" : "pcie_out"));
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int, nvmlFieldValue_t* field) {
  if (scripted::answer_nvlink_field(device, field)) return NVML_SUCCESS;
  if (field->fieldId == NVML_FI_DEV_POWER_INSTANT) {
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    field->nvmlReturn = nvmlDeviceGetPowerUsage(device, &field->value.uiVal);
    return NVML_SUCCESS;
  }
  const char* key = field->fieldId == NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX   ? "nvlink_in"
                    : field->fieldId == NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX ? "nvlink_out"
                    : field->fieldId == NVML_FI_DEV_PERF_POLICY_POWER         ? "power_cap_counted"
                    : field->fieldId == thermal_slowdown_field                ? "thermal_counted"
                    : field->fieldId == NVML_FI_DEV_PERF_POLICY_THERMAL       ? "thermal_policy_counted"
                                                                              : "absent";
  const double per_second = load_of(device, key) * (std::strstr(key, "nvlink") != nullptr ? 1024 : 1e7);
  field->nvmlReturn = per_second > 0 ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
  field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
  field->value.ullVal = static_cast<unsigned long long>(per_second * seconds_now());
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned* instance) {
  *instance = 1;
  return is_slice(device) ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}
nvmlReturn_t nvmlGpmQueryDeviceSupport(nvmlDevice_t device, nvmlGpmSupport_t* support) {
  support->isSupportedDevice = has_gpm(device) ? 1 : 0;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t* sample) {
  *sample = new nvmlGpmSample_st;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlGpmSampleFree(nvmlGpmSample_t sample) {
  delete sample;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlGpmMigSampleGet(nvmlDevice_t device, unsigned, nvmlGpmSample_t sample) {
  sample->device = device;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlGpmSampleGet(nvmlDevice_t device, nvmlGpmSample_t sample) {
  if (is_slice(device)) return NVML_ERROR_NOT_SUPPORTED;
  return nvmlGpmMigSampleGet(device, 0, sample);
}
nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t* query) {
  const std::map<unsigned, const char*> keys{{NVML_GPM_METRIC_GRAPHICS_UTIL, "kernels"},
                                             {NVML_GPM_METRIC_SM_UTIL, "sms"},
                                             {NVML_GPM_METRIC_SM_OCCUPANCY, "occupancy"},
                                             {NVML_GPM_METRIC_INTEGER_UTIL, "integer"},
                                             {NVML_GPM_METRIC_ANY_TENSOR_UTIL, "tensor"},
                                             {NVML_GPM_METRIC_DRAM_BW_UTIL, "dram"},
                                             {NVML_GPM_METRIC_FP64_UTIL, "fp64"},
                                             {NVML_GPM_METRIC_FP32_UTIL, "fp32"},
                                             {NVML_GPM_METRIC_PCIE_TX_PER_SEC, "pcie_out"},
                                             {NVML_GPM_METRIC_PCIE_RX_PER_SEC, "pcie_in"},
                                             {NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC, "nvlink_in"},
                                             {NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC, "nvlink_out"}};
  for (nvmlGpmMetric_t& metric : std::span(query->metrics, query->numMetrics)) {
    metric.nvmlReturn = keys.contains(metric.metricId) ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
    metric.value = keys.contains(metric.metricId) ? load_of(query->sample2->device, keys.at(metric.metricId)) : 99;
  }
  return NVML_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
