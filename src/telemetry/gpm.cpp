#include "telemetry/gpm.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/base/quantity.hpp"

namespace truepeak::telemetry {
namespace {

struct Wanted {
  nvml::GpmMetricId id;
  core::Signal signal;
};

constexpr Wanted wanted_metrics[] = {{nvml::gpm_graphics, core::Signal::kernels},
                                     {nvml::gpm_sms, core::Signal::sms},
                                     {nvml::gpm_occupancy, core::Signal::occupancy},
                                     {nvml::gpm_integer, core::Signal::integer},
                                     {nvml::gpm_tensor, core::Signal::tensor},
                                     {nvml::gpm_dram, core::Signal::dram},
                                     {nvml::gpm_fp64, core::Signal::fp64},
                                     {nvml::gpm_fp32, core::Signal::fp32},
                                     {nvml::gpm_fp16, core::Signal::fp16},
                                     {nvml::gpm_pcie_out, core::Signal::pcie_out},
                                     {nvml::gpm_pcie_in, core::Signal::pcie_in},
                                     {nvml::gpm_nvlink_in, core::Signal::nvlink_in},
                                     {nvml::gpm_nvlink_out, core::Signal::nvlink_out}};

}  // namespace

Gpm::Gpm(NvmlDevice board, std::optional<unsigned> instance) : board_(board), instance_(instance) {
  const auto support = board_.get<nvml::GpmSupport>("nvmlGpmQueryDeviceSupport");
  if (!support || support->supported == 0) return;
  for (nvml::Handle& each : samples_) call(board_.library, "nvmlGpmSampleAlloc", &each);
  has_sample_ = sample();
}

Gpm::~Gpm() {
  for (nvml::Handle each : samples_) {
    if (each != nullptr) call(board_.library, "nvmlGpmSampleFree", each);
  }
}

bool Gpm::sample() {
  if (samples_[0] == nullptr || samples_[1] == nullptr) return false;
  std::swap(samples_[0], samples_[1]);
  return nvml::success == (instance_
                               ? call(board_.library, "nvmlGpmMigSampleGet", board_.handle, *instance_, samples_[1])
                               : call(board_.library, "nvmlGpmSampleGet", board_.handle, samples_[1]));
}

void Gpm::read(core::Interval& interval) {
  if (!std::exchange(has_sample_, sample()) || !has_sample_) return;
  const auto query = std::make_unique<nvml::GpmQuery>();
  query->before = samples_[0];
  query->after = samples_[1];
  for (const Wanted& wanted : wanted_metrics) query->metrics[query->count++].id = wanted.id;
  if (call(board_.library, "nvmlGpmMetricsGet", query.get()) != nvml::success) return;
  for (unsigned index = 0; index < query->count; ++index) {
    const nvml::GpmMetric& metric = query->metrics[index];
    if (metric.status != nvml::success || !std::isfinite(metric.value) || metric.value < 0) continue;
    const bool is_rate = wanted_metrics[index].id >= nvml::gpm_pcie_out;
    interval[wanted_metrics[index].signal] =
        is_rate ? metric.value * core::mebibyte : std::min(metric.value / 100, 1.0);
  }
}

}  // namespace truepeak::telemetry
