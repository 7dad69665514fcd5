#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "core/evidence/window.hpp"

namespace truepeak::core {

// Idle boards rest at 135 to 405 MHz, and no healthy one since Kepler works that slowly at its default power limit.
constexpr double idle_clock_mhz = 405;

// The state of a board over a window: its readings, boiled down.
struct Conditions {
  std::optional<double> memory_clock_mhz;
  std::optional<double> power_w;
  std::optional<double> false_power_w;  // a reading that no board could draw, in place of `power_w`
  std::optional<double> power_limit_w;
  std::optional<std::pair<double, double>> power_limit_range_w;  // if it moved, as a laptop's does
  std::optional<double> temperature_c;
  std::optional<double> thermal_margin_c;
  std::optional<std::uint64_t> reasons;  // set in most readings: the bits flicker on healthy boards
  std::optional<int> other_processes;
  std::optional<Link> link;  // the fastest seen, since an idle link trains down

  [[nodiscard]] bool flagged(Reason reason) const { return (reasons.value_or(0) & bit_of(reason)) != 0; }

  // Unlike the other reasons, these never show on a healthy board.
  static constexpr auto fault_bits = bit_of(Reason::power_brake) | bit_of(Reason::hardware_thermal);
  [[nodiscard]] bool names_a_fault() const { return (reasons.value_or(0) & fault_bits) != 0; }

  // Boards raise these at the top of their voltage range, so they are no fault.
  [[nodiscard]] bool names_a_board_limit() const {
    return flagged(Reason::board_limit) || flagged(Reason::reliability);
  }

  // Power over its limit.
  [[nodiscard]] std::optional<double> power_share() const {
    if (!power_w || !power_limit_w || *power_limit_w <= 0) return std::nullopt;
    return *power_w / *power_limit_w;
  }
};

// Not over twice the limit. Laptops at rest have shown 590 and 752 W against limits of 60 to 115.
bool is_credible_power(double power_w, std::optional<double> limit_w);

// Moves a power that is not credible to `false_power_w`.
void set_aside_false_power(Conditions& conditions, std::optional<double> limit_w);

Conditions conditions_of(std::span<const Reading> readings);

}  // namespace truepeak::core
