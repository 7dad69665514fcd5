#pragma once

// The raw evidence of a measurement.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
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
  sync_boost = 0x10,
  software_thermal = 0x20,
  hardware_thermal = 0x40,
  power_brake = 0x80,
  display_clock = 0x100,
  board_limit = 0x200,
  reliability = 0x400,
};

constexpr std::uint64_t bit_of(Reason reason) { return static_cast<std::uint64_t>(reason); }

// Their public ids, in alphabetical order.
inline constexpr std::array<std::pair<std::string_view, std::uint64_t>, 11> throttle_ids{{
    {"applications", bit_of(Reason::clock_setting)},
    {"board-limit", bit_of(Reason::board_limit)},
    {"display", bit_of(Reason::display_clock)},
    {"hardware", bit_of(Reason::hardware_slowdown)},
    {"hardware-thermal", bit_of(Reason::hardware_thermal)},
    {"idle", bit_of(Reason::idle)},
    {"power", bit_of(Reason::power_cap)},
    {"power-brake", bit_of(Reason::power_brake)},
    {"reliability", bit_of(Reason::reliability)},
    {"sync-boost", bit_of(Reason::sync_boost)},
    {"thermal", bit_of(Reason::software_thermal)},
}};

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

using Params = std::map<std::string, std::variant<std::string, std::uint64_t>>;

// Figures that a benchmark adds for comparison, such as "pageable_rate".
using Details = std::map<std::string, double>;

inline std::optional<double> find_detail(const Details& details, const std::string& key) {
  const auto found = details.find(key);
  return found == details.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace truepeak::core
