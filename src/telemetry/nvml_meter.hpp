#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/evidence/timeline.hpp"
#include "telemetry/gpm.hpp"
#include "telemetry/nvml.hpp"
#include "telemetry/processes.hpp"

namespace truepeak::telemetry {

class NvmlMeter : public Meter {
 public:
  // `slice` is the board again, unless the device is a MIG slice.
  NvmlMeter(NvmlSensor sensor, NvmlDevice board, NvmlDevice slice, bool tell_new_processes);

  void read(core::Interval& interval, bool holds_context) override;
  [[nodiscard]] std::optional<double> busy_before() const override { return busy_before_; }
  [[nodiscard]] std::optional<double> free_memory_bytes() const override;
  [[nodiscard]] bool serves_mps() const override;

 private:
  // A counter of NVML's, and how much of it is accounted for.
  struct Counter {
    unsigned field;
    core::Signal signal;
    std::optional<double> taken;
  };

  void read_state(core::Interval& interval);
  void read_throttle_counters(core::Interval& interval);
  void read_traffic(core::Interval& interval);
  void read_processes(core::Interval& interval, bool holds_context);

  NvmlDevice board_;
  NvmlDevice slice_;
  NvmlSensor sensor_;
  Gpm gpm_;
  TurnSampler turns_;
  std::optional<std::vector<unsigned>> first_processes_;
  std::optional<double> busy_before_;
  std::array<Counter, 2> throttle_counters_{
      {{nvml::power_cap_time_field, core::Signal::power_cap}, {nvml::thermal_time_field, core::Signal::thermal}}};
  std::array<Counter, 2> nvlink_counters_{
      {{nvml::nvlink_in_field, core::Signal::nvlink_in}, {nvml::nvlink_out_field, core::Signal::nvlink_out}}};
};

}  // namespace truepeak::telemetry
