#pragma once

// The raw evidence of a measurement.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/link.hpp"

namespace truepeak::core {

struct Sample {
  double seconds = 0;
  double work = 0;                  // operations, bytes or launches
  std::optional<double> clock_mhz;  // measured, as cycles over `seconds`
};

// The bits of NVML's clock event reasons.
enum class Reason : std::uint64_t {
  idle = 0x1,
  clock_setting = 0x2,
  power_cap = 0x4,
  hardware_slowdown = 0x8,
  software_thermal = 0x20,
  hardware_thermal = 0x40,
  power_brake = 0x80,
  board_limit = 0x200,
  reliability = 0x400,
};

// One poll of the board's sensors. Any of them may be missing.
struct Reading {
  double seconds = 0;  // since the window began
  std::optional<double> clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> power_w;
  std::optional<double> power_limit_w;
  std::optional<double> energy_j;  // since the driver was loaded
  std::optional<double> temperature_c;
  std::optional<double> thermal_margin_c;
  std::optional<std::uint64_t> reasons;
  std::optional<int> other_processes;
  std::optional<Link> link;
};

// A few bursts, or a stretch of sustained load.
struct Window {
  std::vector<Sample> samples;
  std::vector<Reading> readings;
  // The share of the time in which the device ran our work and nobody else's, from a probe of its own.
  std::optional<double> time_share;
};

}  // namespace truepeak::core
