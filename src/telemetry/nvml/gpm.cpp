#include "telemetry/nvml/gpm.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/base/quantity.hpp"

namespace truepeak::telemetry {
namespace {

struct Wanted {
  nvmlGpmMetricId_t id;
  core::Signal signal;
};

// NVML gives percentages, and from PCIe on MiB/s.
constexpr Wanted wanted_metrics[] = {{NVML_GPM_METRIC_GRAPHICS_UTIL, core::Signal::kernels},
                                     {NVML_GPM_METRIC_SM_UTIL, core::Signal::sms},
                                     {NVML_GPM_METRIC_SM_OCCUPANCY, core::Signal::occupancy},
                                     {NVML_GPM_METRIC_INTEGER_UTIL, core::Signal::integer},
                                     {NVML_GPM_METRIC_ANY_TENSOR_UTIL, core::Signal::tensor},
                                     {NVML_GPM_METRIC_DRAM_BW_UTIL, core::Signal::dram},
                                     {NVML_GPM_METRIC_FP64_UTIL, core::Signal::fp64},
                                     {NVML_GPM_METRIC_FP32_UTIL, core::Signal::fp32},
                                     {NVML_GPM_METRIC_FP16_UTIL, core::Signal::fp16},
                                     {NVML_GPM_METRIC_PCIE_TX_PER_SEC, core::Signal::pcie_out},
                                     {NVML_GPM_METRIC_PCIE_RX_PER_SEC, core::Signal::pcie_in},
                                     {NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC, core::Signal::nvlink_in},
                                     {NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC, core::Signal::nvlink_out}};

// The query's array of metrics grows from driver to driver under the same version, so this leaves room after it.
struct RoomyQuery {
  nvmlGpmMetricsGet_t query;
  nvmlGpmMetric_t room[1024];
};

}  // namespace

Gpm::Gpm(nvmlDevice_t board, nvmlDevice_t slice)
    : board_(board), instance_(ask(TRUEPEAK_NVML(nvmlDeviceGetGpuInstanceId), slice)) {
  const auto support = ask_versioned(TRUEPEAK_NVML(nvmlGpmQueryDeviceSupport), board_, NVML_GPM_SUPPORT_VERSION);
  if (!support || support->isSupportedDevice == 0) return;
  for (nvmlGpmSample_t& each : samples_) call(TRUEPEAK_NVML(nvmlGpmSampleAlloc), &each);
  has_sample_ = sample();
}

Gpm::~Gpm() {
  for (nvmlGpmSample_t each : samples_) {
    if (each != nullptr) call(TRUEPEAK_NVML(nvmlGpmSampleFree), each);
  }
}

bool Gpm::sample() {
  if (samples_[0] == nullptr || samples_[1] == nullptr) return false;
  std::swap(samples_[0], samples_[1]);
  if (instance_) return call(TRUEPEAK_NVML(nvmlGpmMigSampleGet), board_, *instance_, samples_[1]) == NVML_SUCCESS;
  return call(TRUEPEAK_NVML(nvmlGpmSampleGet), board_, samples_[1]) == NVML_SUCCESS;
}

void Gpm::read(core::Interval& interval) {
  if (!std::exchange(has_sample_, sample()) || !has_sample_) return;
  const auto roomy = std::make_unique<RoomyQuery>();
  nvmlGpmMetricsGet_t& query = roomy->query;
  query = {.version = NVML_GPM_METRICS_GET_VERSION, .sample1 = samples_[0], .sample2 = samples_[1]};
  for (const Wanted& wanted : wanted_metrics) query.metrics[query.numMetrics++].metricId = wanted.id;
  if (call(TRUEPEAK_NVML(nvmlGpmMetricsGet), &query) != NVML_SUCCESS) return;
  for (unsigned index = 0; index < query.numMetrics; ++index) {
    const nvmlGpmMetric_t& metric = query.metrics[index];
    if (metric.nvmlReturn != NVML_SUCCESS || !std::isfinite(metric.value) || metric.value < 0) continue;
    const bool is_rate = wanted_metrics[index].id >= NVML_GPM_METRIC_PCIE_TX_PER_SEC;
    interval[wanted_metrics[index].signal] =
        is_rate ? metric.value * core::mebibyte : std::min(metric.value / 100, 1.0);
  }
}

}  // namespace truepeak::telemetry
