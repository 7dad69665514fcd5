#pragma once

// What `watch` saw of one GPU, interval by interval.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/base/ids.hpp"
#include "core/evidence/conditions.hpp"

namespace truepeak::core {

// Shares are from 0 to 1, and rates in bytes per second. docs/watch.md describes each.
enum class Signal {
  busy,
  memory_busy,
  kernels,
  sms,
  occupancy,
  tensor,
  fp64,
  fp32,
  fp16,
  integer,
  dram,
  pcie_in,
  pcie_out,
  nvlink_in,
  nvlink_out,
  clock_mhz,
  reported_clock_mhz,
  memory_clock_mhz,
  power_w,
  power_limit_w,
  temperature_c,
  thermal_margin_c,
  power_brake,
  hardware_thermal,
  hardware_slowdown,
  thermal,
  power_cap,
  clock_setting,
  sync_boost,
  display_clock,
  board_limit,
  reliability,
  processes,
  graphics_processes,
  new_processes,
  turn_seconds,
  own_busy,
  others_busy,
  // From here on, a longer interval holds the highest value instead of the mean.
  memory_used_bytes,
  link_generation,
  link_lanes,
};

constexpr auto ids_of(Signal /*tag*/) {
  using enum Signal;
  return ids_by_value<Signal>({{busy, "busy"},
                               {memory_busy, "memory_busy"},
                               {kernels, "kernels"},
                               {sms, "sms"},
                               {occupancy, "occupancy"},
                               {tensor, "tensor"},
                               {fp64, "fp64"},
                               {fp32, "fp32"},
                               {fp16, "fp16"},
                               {integer, "integer"},
                               {dram, "dram"},
                               {pcie_in, "pcie_in"},
                               {pcie_out, "pcie_out"},
                               {nvlink_in, "nvlink_in"},
                               {nvlink_out, "nvlink_out"},
                               {clock_mhz, "clock_mhz"},
                               {reported_clock_mhz, "reported_clock_mhz"},
                               {memory_clock_mhz, "memory_clock_mhz"},
                               {power_w, "power_w"},
                               {power_limit_w, "power_limit_w"},
                               {temperature_c, "temperature_c"},
                               {thermal_margin_c, "thermal_margin_c"},
                               {power_brake, "power_brake"},
                               {hardware_thermal, "hardware_thermal"},
                               {hardware_slowdown, "hardware_slowdown"},
                               {thermal, "thermal"},
                               {power_cap, "power_cap"},
                               {clock_setting, "clock_setting"},
                               {sync_boost, "sync_boost"},
                               {display_clock, "display_clock"},
                               {board_limit, "board_limit"},
                               {reliability, "reliability"},
                               {processes, "processes"},
                               {graphics_processes, "graphics_processes"},
                               {new_processes, "new_processes"},
                               {turn_seconds, "turn_seconds"},
                               {own_busy, "own_busy"},
                               {others_busy, "others_busy"},
                               {memory_used_bytes, "memory_used_bytes"},
                               {link_generation, "link_generation"},
                               {link_lanes, "link_lanes"}});
}

// NVML's reasons for a lower clock, gravest first. A signal is the share of the time for which its bit was set.
inline constexpr std::array<std::pair<Signal, std::uint64_t>, 10> reason_signals{{
    {Signal::power_brake, bit_of(Reason::power_brake)},
    {Signal::hardware_thermal, bit_of(Reason::hardware_thermal)},
    {Signal::hardware_slowdown, bit_of(Reason::hardware_slowdown)},
    {Signal::thermal, bit_of(Reason::software_thermal)},
    {Signal::power_cap, bit_of(Reason::power_cap)},
    {Signal::clock_setting, bit_of(Reason::clock_setting)},
    {Signal::sync_boost, bit_of(Reason::sync_boost)},
    {Signal::display_clock, bit_of(Reason::display_clock)},
    {Signal::board_limit, bit_of(Reason::board_limit)},
    {Signal::reliability, bit_of(Reason::reliability)},
}};

struct Interval {
  double start = 0;  // seconds since the watch began
  double seconds = 0;
  std::array<std::optional<double>, ids_of(Signal{}).size()> values;

  std::optional<double>& operator[](Signal signal) { return values.at(static_cast<std::size_t>(signal)); }
  const std::optional<double>& operator[](Signal signal) const { return values.at(static_cast<std::size_t>(signal)); }

  [[nodiscard]] double or_zero(Signal signal) const { return (*this)[signal].value_or(0); }
  [[nodiscard]] bool has_activity() const { return (*this)[Signal::kernels] && (*this)[Signal::sms]; }
  // The share of the time in which kernels ran. Without GPM it includes copies.
  [[nodiscard]] double running() const { return (*this)[Signal::kernels].value_or(or_zero(Signal::busy)); }
  // The measured clock where there is one.
  [[nodiscard]] std::optional<double> clock() const;
  [[nodiscard]] Conditions conditions() const;
};

// The intervals as one. Each value is the mean over those that have it.
Interval merged(std::span<const Interval> intervals);

// Grows by intervals in order, and halves its resolution whenever it is full, so that its size has a limit.
class Timeline {
 public:
  static constexpr std::size_t most_intervals = 2048;

  void add(const Interval& interval);
  [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }

 private:
  std::vector<Interval> intervals_;
  std::size_t parts_ = 1;    // of the original intervals in each
  std::size_t in_last_ = 1;  // so far
};

}  // namespace truepeak::core
