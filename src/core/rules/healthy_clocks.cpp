#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/catalog/peaks.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {

namespace {

// The catalog's clocks are the means of BF16 multiplies. On an H100 or H200, FP16 holds 5% less, and FP8 up to 13%.
constexpr double hungry_work = 0.92;
constexpr double hungriest_work = 0.87;
// Owners' stress tests hold a GeForce at its base clock, which is this far below its clock in multiplies.
constexpr double stress_test = 0.85;
// A board is accused only this far below a range that truepeak has not measured, or at an unknown power limit.
constexpr double benefit_of_the_doubt = 0.8;
// Shares of the rated clock. With power to spare, H100 and H200 boards hold 97% or more.
constexpr Edges with_power_to_spare{0.92, 0.85};
// In a burst, those boards give up a quarter of their clock in the heaviest work, and say nothing of it.
constexpr double heavy_burst_from = 0.65;
constexpr double light_burst_from = 0.85;
// Shares of the highest clock, for a board that is not known. Healthy ones range from a T4's third to a server's all.
constexpr Edges of_highest_clock{0.66, 0.25};
constexpr Edges of_highest_with_power_to_spare{0.75, 0.4};
// Laptops' makers choose the clock, and the lowest choice is a little above this share of the rating.
constexpr double laptop_saves_power_below = 0.55;
// Of its highest limit. Heavy work loses a fifth of its speed at this power.
constexpr double low_laptop_draw = 0.64;

// A server board's clock follows the model down to a deep cut, from where it and every other board's may fall as fast
// as the power above the idle draw: an H200 at 200 of 700 W multiplies at 345 MHz.
Edges at_this_limit(const Evidence& e, Edges edges) {
  constexpr double idle = 0.2;
  constexpr double deep_cut_below = 2.0 / 3;
  const double power = power_limit_kept(e);
  const double usual = clock_share_at(e.board, power);
  const bool server = e.board.segment == Segment::data_centre && !e.rated_by_highest_clock;
  const double least = server && power >= deep_cut_below ? usual : std::max(0.0, power - idle) / (1 - idle);
  return {edges.healthy_from * std::midpoint(usual, least), edges.suspect_below * least};
}

Edges under_load(Evidence e, Cause cause) {
  const bool capped = cause == Cause::power_cap && at_power_limit(e);
  // Any work that reaches the power limit is heavy, and truepeak has seen its own light work on few boards.
  e.any_work = e.any_work || capped || cause == Cause::thermal || !e.reported;
  const bool measured = typical(e.board, "heavy_clock").value().provenance == Provenance::measured;
  // A server must be cooled to hold its clock, while a desktop's owner may have chosen quiet fans.
  const bool cooling_failed =
      cause == Cause::thermal && (e.board.segment == Segment::data_centre || heat_of(e.conditions) == Heat::overheated);
  const bool certain = cooling_failed || (measured && e.conditions.power_limit_w);
  const Edges usual = usual_clock(e).edges;
  return {usual.healthy_from * (capped && !measured              ? stress_test
                                : e.metric == Metric::tensor_fp8 ? hungriest_work
                                                                 : hungry_work),
          usual.suspect_below * (certain ? hungry_work : benefit_of_the_doubt)};
}

// Whatever its flags say, and of the default limit where the real one is not known.
bool draws_little(const Evidence& e) {
  constexpr double little = 0.5;
  return e.sustained && e.conditions.power_w.value_or(HUGE_VAL) < little * e.likely_power_limit_w().value_or(0);
}

std::string reason_for_low_clock(const Evidence& e, Cause cause) {
  if (cause == Cause::thermal) return failed_cooling_advice;
  if (const auto reading = false_power_advice(e)) return *reading;
  if (e.in_laptop())
    return fmt::format("{} should end that. If not, its power sensor or its firmware is at fault.",
                       laptop_remedy(e.settings));
  if (cause == Cause::power_cap)
    return "The power limit does not explain so low a clock. Check the cooling and the power supply.";
  return stuck_clock_remedy(e.board, e.settings);
}

}  // namespace

bool has_power_to_spare(const Evidence& e) {
  // A mean that is closer to the limit may hide moments at it, if no flag rules that out.
  constexpr double below_with_reasons = 0.75;
  constexpr double below_without = 0.6;
  return e.sustained && !e.conditions.flagged(Reason::power_cap) &&
         e.conditions.power_share().value_or(1) < (e.conditions.reasons ? below_with_reasons : below_without);
}

std::optional<Edges> healthy_clocks(const Evidence& e, Cause cause) {
  if (is_jetson(e.board) || e.on_battery() || e.board.segment == Segment::cpu || e.board.boost_mhz <= 0)
    return std::nullopt;
  const double rated = rated_clock_mhz(e.board, e.metric);
  if (e.rated_by_highest_clock)
    return at_this_limit(e, has_power_to_spare(e) ? of_highest_with_power_to_spare : of_highest_clock).times(rated);

  Evidence as_built = e;
  if (e.in_laptop()) as_built.board.segment = Segment::laptop;
  Edges edges = at_this_limit(e, under_load(as_built, cause));
  if (e.in_laptop()) {
    // The range takes in low limits that makers chose, and a draw alone does not tell those from one that is stuck.
    const bool low_unknown_limit = !e.conditions.power_limit_w && e.conditions.power_w &&
                                   e.conditions.power_w < low_laptop_draw * full_power_limit_w(e).value_or(0);
    if (low_unknown_limit) edges.healthy_from = std::max(edges.healthy_from, rated * with_power_to_spare.healthy_from);
    return edges;
  }
  const bool heavy = e.by_library() || has_tensor_rating(e.metric);
  if (!e.sustained && cause == Cause::clock)
    edges.healthy_from = std::max(edges.healthy_from, rated * (heavy ? heavy_burst_from : light_burst_from));
  // The flag alone does not show that the power limit holds the clock.
  const bool cap_contradicted =
      e.sustained && !e.reported && cause == Cause::clock && e.conditions.flagged(Reason::power_cap);
  if (cap_contradicted || draws_little(e)) edges.healthy_from = std::max(edges.healthy_from, rated * light_burst_from);
  if (cause == Cause::thermal && draws_little(e) && heat_of(e.conditions) == Heat::overheated)
    edges.suspect_below = rated * with_power_to_spare.suspect_below;
  if (has_power_to_spare(e)) {
    edges.healthy_from = std::max(edges.healthy_from, rated * with_power_to_spare.healthy_from);
    // NVML does not say what makes a board apply its own limits, so a clock that they hold is not proved stuck.
    const bool unexplained = cause == Cause::clock && e.conditions.reasons && !e.conditions.names_a_board_limit();
    if (unexplained) edges.suspect_below = rated * with_power_to_spare.suspect_below;
  }
  return edges;
}

bool has_unexcused_clock(const Evidence& e, std::span<const Finding> findings) {
  return !has_a_lowered_limit(e) && std::ranges::any_of(findings, [](const Finding& each) {
    return each.cause == Cause::clock && each.inconclusive;
  });
}

void compare_with_healthy_clocks(const Evidence& e, Finding& finding) {
  const auto healthy = healthy_clocks(e, finding.cause);
  if (!healthy || !e.clock_mhz || *e.clock_mhz >= healthy->healthy_from) return;
  const std::string range =
      fmt::format("Healthy boards hold {:.0f} MHz or more {}.", healthy->healthy_from,
                  !e.in_laptop() && (draws_little(e) || has_power_to_spare(e)) ? "while they draw so little power"
                                                                               : "in such work");
  const bool as_if_idle = *e.clock_mhz <= idle_clock_mhz;
  const bool far_below = *e.clock_mhz < healthy->suspect_below || false_power_advice(e) ||
                         (e.in_laptop() && as_if_idle && !has_a_lowered_limit(e));
  // No mode of a laptop holds it at the idle clock.
  const bool cause_is_known = finding.cause == Cause::thermal || false_power_advice(e) || (far_below && as_if_idle);
  if (finding.cause == Cause::clock && !e.fully_busy) {
    finding.inconclusive = true;
    finding.advice = "The clock is low, but the GPU may just have little to do.";
  } else if (e.in_laptop() && !cause_is_known && finding.kept < laptop_saves_power_below) {
    if (finding.recoverable <= policy::limited_above) blame_power_saving(e, finding);
  } else if (far_below && (cause_is_known || !e.in_laptop())) {
    finding.degraded = true;
    finding.advice = fmt::format("{} {}", range, reason_for_low_clock(e, finding.cause));
  } else {
    finding.inconclusive = true;
    if (finding.advice.empty())
      finding.advice = e.sustained ? range : "The clock is low, and the run was too short to show why.";
  }
}

}  // namespace truepeak::core::rules
