#include <algorithm>
#include <array>

#include "telemetry/nvml.hpp"
#include "telemetry/nvml/processes.hpp"

// Drivers have this from CUDA 13 on, and the headers before that lack it.
#ifndef nvmlRepairStatus_v1
struct nvmlRepairStatus_v1_t {
  unsigned version;
  unsigned bChannelRepairPending;
  unsigned bTpcRepairPending;
};
nvmlReturn_t nvmlDeviceGetRepairStatus(nvmlDevice_t device, nvmlRepairStatus_v1_t* status);
#endif

namespace truepeak::telemetry {
namespace {

std::optional<double> thousandths(std::optional<double> value) {
  return value ? std::optional(*value / 1000) : std::nullopt;
}

std::optional<std::string> ask_text(auto* function, auto... device) {
  std::array<char, 96> text{};
  if (call(function, device..., text.data(), unsigned{text.size() - 1}) != NVML_SUCCESS) return std::nullopt;
  return text.data();
}

class NvmlSensor : public BoardSensor {
 public:
  NvmlSensor(nvmlDevice_t board, bool integrated)
      : board_(board), integrated_(integrated), processes_before_(processes()) {}

  // Process ids in a container are not ours to match, so we count the processes before and after to learn whether NVML
  // lists this one.
  void discount_own_process() override {
    const auto listed = processes();
    own_processes_ = listed > processes_before_ ? 1 : 0;
    hides_processes_ = listed == 0;
  }

  core::Reading read() override {
    core::Reading reading{.clock_mhz = ask(TRUEPEAK_NVML(nvmlDeviceGetClockInfo), board_, NVML_CLOCK_SM),
                          .memory_clock_mhz = ask(TRUEPEAK_NVML(nvmlDeviceGetClockInfo), board_, NVML_CLOCK_MEM),
                          .power_w = power_w(),
                          .power_limit_w = thousandths(ask(TRUEPEAK_NVML(nvmlDeviceGetEnforcedPowerLimit), board_)),
                          .energy_j = thousandths(ask(TRUEPEAK_NVML(nvmlDeviceGetTotalEnergyConsumption), board_)),
                          .temperature_c = temperature_c(),
                          .reasons = ask(TRUEPEAK_NVML(nvmlDeviceGetCurrentClocksEventReasons), board_),
                          .link = link(TRUEPEAK_NVML(nvmlDeviceGetCurrPcieLinkGeneration),
                                       TRUEPEAK_NVML(nvmlDeviceGetCurrPcieLinkWidth))};
    if (!reading.reasons) reading.reasons = ask(TRUEPEAK_NVML(nvmlDeviceGetCurrentClocksThrottleReasons), board_);
    if (const auto margin =
            ask_versioned(TRUEPEAK_NVML(nvmlDeviceGetMarginTemperature), board_, nvmlMarginTemperature_v1))
      reading.thermal_margin_c = margin->marginTemperature;
    if (const auto count = processes(); count && !hides_processes_)
      reading.other_processes = std::max(*count - own_processes_, 0);
    // On modules with LPDDR, the driver reports a clock that is not the memory's.
    if (integrated_) reading.memory_clock_mhz.reset();
    return reading;
  }

  [[nodiscard]] bool power_is_instant() const override {
    return read_field(board_, NVML_FI_DEV_POWER_INSTANT).has_value();
  }

  core::ErrorCounts error_counts() override {
    auto* ecc = TRUEPEAK_NVML(nvmlDeviceGetTotalEccErrors);
    core::ErrorCounts counts{.ecc_corrected = ask(ecc, board_, NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_VOLATILE_ECC),
                             .ecc_uncorrected = ask(ecc, board_, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC),
                             .pcie_replays = ask(TRUEPEAK_NVML(nvmlDeviceGetPcieReplayCounter), board_)};
    unsigned correctable = 0;
    unsigned uncorrectable = 0;
    unsigned pending = 0;
    if (const auto failed =
            ask(TRUEPEAK_NVML(nvmlDeviceGetRemappedRows), board_, &correctable, &uncorrectable, &pending)) {
      counts.rows_remapped_correctable = correctable;
      counts.rows_remapped_uncorrectable = uncorrectable;
      counts.remap_pending = pending != 0;
      counts.remap_failed = *failed != 0;
    }
    if (const auto action = read_field(board_, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION))
      counts.recovery_needed = *action != 0;
    const auto repairs =
        ask_versioned(TRUEPEAK_NVML(nvmlDeviceGetRepairStatus), board_, NVML_STRUCT_VERSION(RepairStatus, 1));
    if (repairs && (repairs->bChannelRepairPending != 0 || repairs->bTpcRepairPending != 0))
      counts.recovery_needed = true;
    if (const auto sram =
            ask_versioned(TRUEPEAK_NVML(nvmlDeviceGetSramEccErrorStatus), board_, nvmlEccSramErrorStatus_v1))
      counts.sram_worn_out = sram->bThresholdExceeded != 0;
    return counts;
  }

  [[nodiscard]] core::BoardSettings settings() const override {
    const bool one_of_several = ask(TRUEPEAK_NVML(nvmlDeviceGetCount_v2)) > 1U;
    unsigned lowest_limit = 0;
    return {.serial = ask_text(TRUEPEAK_NVML(nvmlDeviceGetSerial), board_),
            .vbios = ask_text(TRUEPEAK_NVML(nvmlDeviceGetVbiosVersion), board_),
            .max_clock_mhz = ask(TRUEPEAK_NVML(nvmlDeviceGetMaxClockInfo), board_, NVML_CLOCK_SM),
            .default_power_limit_w = thousandths(ask(TRUEPEAK_NVML(nvmlDeviceGetPowerManagementDefaultLimit), board_)),
            .max_power_limit_w =
                thousandths(ask(TRUEPEAK_NVML(nvmlDeviceGetPowerManagementLimitConstraints), board_, &lowest_limit)),
            .max_link =
                link(TRUEPEAK_NVML(nvmlDeviceGetMaxPcieLinkGeneration), TRUEPEAK_NVML(nvmlDeviceGetMaxPcieLinkWidth)),
            .driver_model = driver_model_of(board_),
            .smi_index = one_of_several ? ask(TRUEPEAK_NVML(nvmlDeviceGetIndex), board_) : std::nullopt,
            .virtual_machine = is_in_a_guest()};
  }

 private:
  using CountQuery = nvmlReturn_t(nvmlDevice_t, unsigned*);

  [[nodiscard]] std::optional<core::Link> link(CountQuery* generation, CountQuery* width) const {
    const core::Link found{static_cast<int>(ask(generation, board_).value_or(0)),
                           static_cast<int>(ask(width, board_).value_or(0))};
    if (found.generation <= 0 || found.lanes <= 0) return std::nullopt;
    return found;
  }

  // The plain call averages over a second on recent boards, which is longer than some windows.
  [[nodiscard]] std::optional<double> power_w() const {
    if (const auto instant = read_field(board_, NVML_FI_DEV_POWER_INSTANT)) return thousandths(instant);
    return thousandths(ask(TRUEPEAK_NVML(nvmlDeviceGetPowerUsage), board_));
  }

  // The sensor left at 0 is the GPU's own.
  [[nodiscard]] std::optional<double> temperature_c() const {
    if (const auto reading = ask_versioned(TRUEPEAK_NVML(nvmlDeviceGetTemperatureV), board_, nvmlTemperature_v1))
      return reading->temperature;
    return ask(TRUEPEAK_NVML(nvmlDeviceGetTemperature), board_, NVML_TEMPERATURE_GPU);
  }

  [[nodiscard]] std::optional<int> processes() const {
    const auto lists = processes_on(board_);
    return lists ? std::optional(static_cast<int>(lists->compute.size())) : std::nullopt;
  }

  [[nodiscard]] std::optional<bool> is_in_a_guest() const {
    const auto mode = ask(TRUEPEAK_NVML(nvmlDeviceGetVirtualizationMode), board_);
    if (!mode) return std::nullopt;
    return mode == NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH || mode == NVML_GPU_VIRTUALIZATION_MODE_VGPU;
  }

  nvmlDevice_t board_;
  bool integrated_;
  std::optional<int> processes_before_;
  int own_processes_ = 0;
  bool hides_processes_ = false;
};

}  // namespace

std::optional<std::string> driver_version() { return ask_text(TRUEPEAK_NVML(nvmlSystemGetDriverVersion)); }

std::unique_ptr<BoardSensor> nvml_sensor(const core::Device& device) {
  const auto board = board_of(device);
  return board ? std::make_unique<NvmlSensor>(*board, device.gpu.value().integrated) : nullptr;
}

}  // namespace truepeak::telemetry
