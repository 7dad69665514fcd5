#include "core/rules/counted_clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/peaks.hpp"
#include "core/typical.hpp"

namespace truepeak::core::rules {
namespace {

constexpr double counting_error = 0.001;

// Reads pass through the chip at so many bytes a cycle. Below some clock that, not the memory, sets the
// pace, and a power-limited board may spend part of a window there.
std::optional<Finding> too_slow_for_memory(const Evidence& e, Cause cause) {
  const auto bytes_per_cycle = typical(e.board, "read_bytes_per_sm_cycle");
  if (!bytes_per_cycle || e.sample_clocks_mhz.empty()) return std::nullopt;
  const double memory_rate = peak(e.board, e.metric).value() * typical(e.board, e.benchmark).value().usual;
  const double needed_mhz = memory_rate / (bytes_per_cycle->usual * e.board.sms * mega);
  double slowdown = 0;
  for (const double clock_mhz : e.sample_clocks_mhz) slowdown += std::max(1.0, needed_mhz / clock_mhz);
  const double kept = static_cast<double>(e.sample_clocks_mhz.size()) / slowdown;
  if (kept > 1 - counting_error) return std::nullopt;
  return Finding{.cause = cause,
                 .kept = kept,
                 .basis = Basis::model,
                 .evidence = fmt::format("fell to {:.0f} MHz (counted); keeping up with the memory takes {:.0f}",
                                         std::ranges::min(e.sample_clocks_mhz), needed_mhz)};
}

}  // namespace

std::optional<Finding> clock_change(const Evidence& e, Cause cause) {
  if (e.metric == Metric::memory_read && e.clock_mhz) return too_slow_for_memory(e, cause);
  if (!is_compute(e.metric) || !e.clock_mhz) return std::nullopt;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const double kept = *e.clock_mhz / rated;
  if (std::abs(kept - 1) < counting_error) return std::nullopt;
  return Finding{.cause = cause,
                 .kept = kept,
                 .evidence = fmt::format("ran at {:.0f} MHz (counted), not {:.0f}", *e.clock_mhz, rated)};
}

std::optional<Finding> clock_loss(const Evidence& e, Cause cause) {
  auto finding = clock_change(e, cause);
  return finding && finding->kept < 1 ? finding : std::nullopt;
}

bool at_power_limit(const Evidence& e) { return e.sustained && e.conditions.power_share().value_or(0) >= 0.9; }

double power_limit_kept(const Evidence& e) {
  const auto usual = e.settings.default_power_limit_w;
  if (!e.conditions.power_limit_w || usual.value_or(0) <= 0) return 1;
  return std::min(*e.conditions.power_limit_w / *usual, 1.0);
}

void compare_with_healthy_clocks(const Evidence& e, Finding& finding) {
  // A Jetson's clock is whatever its power mode says, and we know no CPU's range.
  if (e.board.segment == Segment::embedded || e.board.segment == Segment::cpu) return;
  // A laptop's base clock in the catalog is for the highest power limit that it is sold with.
  const double base_mhz = e.board.segment == Segment::laptop ? 0 : e.board.base_mhz.value_or(0);
  const double floor = power_limit_kept(e) * std::max(typical(e.board, "clock").value().lowest * e.board.boost_mhz,
                                                      typical(e.board, "base_clock").value().lowest * base_mhz);
  if (*e.clock_mhz >= floor) return;
  finding.degraded = true;
  finding.advice = fmt::format(
      "Healthy boards hold over {:.0f} MHz at this power limit. Check the cooling, the power supply and "
      "`nvidia-smi -q -d CLOCK,PERFORMANCE`.",
      floor);
}

void blame_power_saving(Finding& finding) {
  finding.recoverable = 1 - finding.kept;
  finding.advice = fmt::format("The laptop seems to be saving power. Plug it in and choose its performance mode: {}.",
                               gain_text(finding.kept));
}

std::string gain_text(double kept) { return fmt::format("up to {:.0f}% faster", 100 * (1 / kept - 1)); }

}  // namespace truepeak::core::rules
