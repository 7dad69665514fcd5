#include "core/rules/clock_step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"

namespace truepeak::core::rules {
namespace {

std::string speed_text(double gain) {
  if (gain > 3) return fmt::format("{:.{}f} times as fast", gain, gain < 10 ? 1 : 0);
  return fmt::format("{:.0f}% faster", 100 * (gain - 1));
}

}  // namespace

std::optional<Finding> clock_change(const Evidence& e, Cause cause) {
  constexpr double counting_error = 0.001;
  if (!is_compute(e.metric) || !e.clock_mhz || e.board.boost_mhz <= 0) return std::nullopt;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const double kept = *e.clock_mhz / rated;
  if (std::abs(kept - 1) < counting_error) return std::nullopt;
  // In tensor work an H200 has run 11% below the clock that its driver showed, and an H100 8%. Boards that do so have
  // a lower rating for such work.
  constexpr Edges below_the_drivers_clock{0.86, 0.86};
  const bool may_be_lower = !e.clock_measured && rated < e.board.boost_mhz;
  return Finding{.cause = cause,
                 .kept = kept,
                 .basis = e.basis(),
                 .evidence = fmt::format("ran at {:.0f} MHz{}, not {:.0f}", *e.clock_mhz,
                                         e.reported         ? ""
                                         : e.clock_measured ? " (counted)"
                                                            : " (by the driver)",
                                         rated),
                 .edges = may_be_lower ? std::optional(below_the_drivers_clock.times(kept)) : std::nullopt};
}

std::optional<Finding> clock_loss(const Evidence& e, Cause cause) {
  auto finding = clock_change(e, cause);
  return finding && finding->kept < 1 ? finding : std::nullopt;
}

double kept_of_usual(const Evidence& e, const Finding& finding) {
  // The clock rises no faster than the power that it takes.
  const double limit = full_power_limit_w(e).value_or(e.conditions.power_limit_w.value_or(0));
  double kept = e.sustained && limit > 0 ? e.conditions.power_w.value_or(0) / limit : 0;
  // The usual clocks are those of the library's multiplies, and truepeak's own kernels hold higher ones.
  if (e.reported || e.by_library()) kept = std::max(kept, *e.clock_mhz / usual_clock(e).on_random_data);
  return std::clamp(kept, finding.kept, 1.0);
}

bool at_power_limit(const Evidence& e) {
  // The controller holds the mean this close to the limit.
  constexpr double held_from = 0.9;
  const auto limit = e.likely_power_limit_w();
  return e.sustained && limit > 0 && e.conditions.power_w >= held_from * *limit;
}

void blame_power_saving(const Evidence& e, Finding& finding) {
  finding.recoverable = 1 - finding.kept;
  finding.advice = fmt::format("The laptop {}. {} should end that: {}.",
                               e.on_battery() ? "saves power on battery" : "seems to be saving power",
                               laptop_remedy(e.settings), gain_text(finding.kept));
}

std::string gain_text(double kept) { return "up to " + speed_text(1 / kept); }

std::string measured_gain_text(double gain) { return speed_text(gain) + ", as measured"; }

}  // namespace truepeak::core::rules
