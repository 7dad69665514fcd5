#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>

#include "core/base/quantity.hpp"
#include "core/evidence/timeline.hpp"
#include "telemetry/nvml.hpp"
#include "telemetry/nvml/library.hpp"
#include "telemetry/nvml/processes.hpp"

namespace truepeak::telemetry {
namespace {

using core::Signal;

constexpr double kibibyte = 1024;
constexpr unsigned all_links = ~0U;
// NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN in CUDA 13. The header of 12.9 gives that name another number.
constexpr unsigned thermal_time_field = 269;

struct Wanted {
  nvmlGpmMetricId_t id;
  Signal signal;
};

// NVML gives percentages, and from PCIe on MiB/s.
constexpr Wanted wanted_metrics[] = {{NVML_GPM_METRIC_GRAPHICS_UTIL, Signal::kernels},
                                     {NVML_GPM_METRIC_SM_UTIL, Signal::sms},
                                     {NVML_GPM_METRIC_SM_OCCUPANCY, Signal::occupancy},
                                     {NVML_GPM_METRIC_INTEGER_UTIL, Signal::integer},
                                     {NVML_GPM_METRIC_ANY_TENSOR_UTIL, Signal::tensor},
                                     {NVML_GPM_METRIC_DRAM_BW_UTIL, Signal::dram},
                                     {NVML_GPM_METRIC_FP64_UTIL, Signal::fp64},
                                     {NVML_GPM_METRIC_FP32_UTIL, Signal::fp32},
                                     {NVML_GPM_METRIC_FP16_UTIL, Signal::fp16},
                                     {NVML_GPM_METRIC_PCIE_TX_PER_SEC, Signal::pcie_out},
                                     {NVML_GPM_METRIC_PCIE_RX_PER_SEC, Signal::pcie_in},
                                     {NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC, Signal::nvlink_in},
                                     {NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC, Signal::nvlink_out}};

// The query's array of metrics grows from driver to driver under the same version, so this leaves room after it.
struct RoomyQuery {
  nvmlGpmMetricsGet_t query;
  nvmlGpmMetric_t room[1024];
};

// NVML's GPU performance monitoring (GPM): how busy each unit was between two samples, whichever process used it.
class Gpm {
 public:
  // Takes the first sample.
  Gpm(nvmlDevice_t board, nvmlDevice_t slice)
      : board_(board), instance_(ask(TRUEPEAK_NVML(nvmlDeviceGetGpuInstanceId), slice)) {
    const auto support = ask_versioned(TRUEPEAK_NVML(nvmlGpmQueryDeviceSupport), board_, NVML_GPM_SUPPORT_VERSION);
    if (!support || support->isSupportedDevice == 0) return;
    for (nvmlGpmSample_t& each : samples_) call(TRUEPEAK_NVML(nvmlGpmSampleAlloc), &each);
    has_sample_ = sample();
  }

  ~Gpm() {
    for (nvmlGpmSample_t each : samples_) {
      if (each != nullptr) call(TRUEPEAK_NVML(nvmlGpmSampleFree), each);
    }
  }

  Gpm(const Gpm&) = delete;
  Gpm& operator=(const Gpm&) = delete;

  // Fills in what the board gives for the time since the last call, which must be over 0.1 s.
  void read(core::Interval& interval) {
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

 private:
  bool sample() {
    if (samples_[0] == nullptr || samples_[1] == nullptr) return false;
    std::swap(samples_[0], samples_[1]);
    if (instance_) return call(TRUEPEAK_NVML(nvmlGpmMigSampleGet), board_, *instance_, samples_[1]) == NVML_SUCCESS;
    return call(TRUEPEAK_NVML(nvmlGpmSampleGet), board_, samples_[1]) == NVML_SUCCESS;
  }

  nvmlDevice_t board_;
  std::optional<unsigned> instance_;          // only a MIG slice has one
  std::array<nvmlGpmSample_t, 2> samples_{};  // the newer one last
  bool has_sample_ = false;
};

class NvmlMeter : public Meter {
 public:
  NvmlMeter(std::unique_ptr<BoardSensor> sensor, nvmlDevice_t board, nvmlDevice_t slice, bool tell_new_processes)
      : board_(board), slice_(slice), sensor_(std::move(sensor)), gpm_(board, slice), turns_(slice) {
    if (!read_field(board_, thermal_time_field)) throttle_counters_.back().field = NVML_FI_DEV_PERF_POLICY_THERMAL;
    for (Counter& counter : throttle_counters_) counter.taken = read_field(board_, counter.field);
    for (Counter& counter : nvlink_counters_) counter.taken = read_field(board_, counter.field, all_links);
    if (const auto lists = tell_new_processes ? processes_on(slice_) : std::nullopt) first_processes_ = lists->all();
    const auto use = utilization();
    if (use && first_processes_ && !first_processes_->empty()) busy_before_ = use->gpu / 100.0;
  }

  void read(core::Interval& interval, bool holds_context) override {
    gpm_.read(interval);
    read_state(interval);
    read_throttle_counters(interval);
    read_processes(interval, holds_context);
    read_traffic(interval);
  }

  [[nodiscard]] std::optional<double> busy_before() const override { return busy_before_; }

  [[nodiscard]] std::optional<double> free_memory_bytes() const override {
    const auto memory = memory_info();
    return memory ? std::optional(static_cast<double>(memory->free)) : std::nullopt;
  }

  [[nodiscard]] bool serves_mps() const override {
    unsigned count = 0;
    const nvmlReturn_t status =
        call(TRUEPEAK_NVML(nvmlDeviceGetMPSComputeRunningProcesses_v3), slice_, &count, nullptr);
    return (status == NVML_SUCCESS || status == NVML_ERROR_INSUFFICIENT_SIZE) && count > 0;
  }

 private:
  // A counter of NVML's, and how much of it is accounted for.
  struct Counter {
    unsigned field;
    Signal signal;
    std::optional<double> taken;
  };

  [[nodiscard]] std::optional<nvmlUtilization_t> utilization() const {
    return ask(TRUEPEAK_NVML(nvmlDeviceGetUtilizationRates), slice_);
  }

  [[nodiscard]] std::optional<nvmlMemory_v2_t> memory_info() const {
    return ask_versioned(TRUEPEAK_NVML(nvmlDeviceGetMemoryInfo_v2), slice_, nvmlMemory_v2);
  }

  void read_state(core::Interval& interval) {
    record(sensor_->read(), interval);
    if (const auto use = utilization()) {
      interval[Signal::busy] = use->gpu / 100.0;
      interval[Signal::memory_busy] = use->memory / 100.0;
    }
    if (const auto memory = memory_info()) interval[Signal::memory_used_bytes] = static_cast<double>(memory->used);
  }

  // These catch what a poll misses. They move in steps of 0.1 s, so what does not fit one interval goes to the next.
  void read_throttle_counters(core::Interval& interval) {
    constexpr double longest_lag = 0.2e9;
    for (Counter& counter : throttle_counters_) {
      const auto total = read_field(board_, counter.field);
      // Some boards have a counter that never counts.
      if (!total || !counter.taken || *total == 0) continue;
      const double nanoseconds = std::clamp(*total - *counter.taken, 0.0, interval.seconds * 1e9);
      interval[counter.signal] = nanoseconds / (interval.seconds * 1e9);
      counter.taken = std::clamp(*counter.taken + nanoseconds, *total - longest_lag, *total);
    }
  }

  // For boards without GPM.
  void read_traffic(core::Interval& interval) {
    for (Counter& counter : nvlink_counters_) {
      const auto total = read_field(board_, counter.field, all_links);
      if (!interval[counter.signal] && total && counter.taken && *total >= *counter.taken)
        interval[counter.signal] = (*total - *counter.taken) * kibibyte / interval.seconds;
      counter.taken = total;
    }
    for (const auto& [signal, direction] :
         {std::pair{Signal::pcie_in, NVML_PCIE_UTIL_RX_BYTES}, {Signal::pcie_out, NVML_PCIE_UTIL_TX_BYTES}}) {
      if (interval[signal]) continue;
      // This watches the link for 20 ms, so it is only a sample of the interval.
      if (const auto rate = ask(TRUEPEAK_NVML(nvmlDeviceGetPcieThroughput), slice_, direction))
        interval[signal] = *rate * kibibyte;
    }
  }

  void read_processes(core::Interval& interval, bool holds_context) {
    const auto lists = processes_on(slice_);
    if (!lists) return;
    // NVML lists us if it lists anyone.
    const auto without_us = [&](std::size_t count) {
      return std::max(0.0, static_cast<double>(count) - (holds_context ? 1 : 0));
    };
    interval[Signal::processes] = without_us(lists->compute.size());
    interval[Signal::graphics_processes] = static_cast<double>(lists->graphics.size());
    const std::vector<unsigned> listed = lists->all();
    std::vector<unsigned> watched = lists->compute;
    if (first_processes_) {
      watched.clear();
      std::ranges::set_difference(listed, *first_processes_, std::back_inserter(watched));
      interval[Signal::new_processes] = without_us(watched.size());
    }
    // The clients of MPS all count as its server.
    if (!holds_context && !serves_mps()) turns_.read(watched, listed, interval);
  }

  nvmlDevice_t board_;
  nvmlDevice_t slice_;
  std::unique_ptr<BoardSensor> sensor_;
  Gpm gpm_;
  TurnSampler turns_;
  std::optional<std::vector<unsigned>> first_processes_;
  std::optional<double> busy_before_;
  std::array<Counter, 2> throttle_counters_{
      // in ns
      {{NVML_FI_DEV_PERF_POLICY_POWER, Signal::power_cap}, {thermal_time_field, Signal::thermal}}};
  std::array<Counter, 2> nvlink_counters_{{{NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX, Signal::nvlink_in},
                                           {NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX, Signal::nvlink_out}}};
};

}  // namespace

std::unique_ptr<Meter> nvml_meter(const core::Device& device, bool tell_new_processes) {
  auto sensor = nvml_sensor(device);
  const auto board = board_of(device);
  const auto slice = slice_of(device);
  if (!sensor || !board || !slice) return nullptr;
  return std::make_unique<NvmlMeter>(std::move(sensor), *board, *slice, tell_new_processes);
}

}  // namespace truepeak::telemetry
