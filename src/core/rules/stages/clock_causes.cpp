// Why a known clock differs from the rated one. The causes are alternatives: each is offered the step down from the
// rated clock, and the first that holds takes all of it. first_cause() has their order.

#include <algorithm>
#include <cmath>

#include "core/catalog/peaks.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

constexpr double clock_reading_error = 0.001;
// In tensor work an H200 has run 11% below the clock that its driver showed, and an H100 8%. Boards that do so have a
// lower rating for such work.
constexpr Edges below_the_drivers_clock{0.86, 0.86};
// A hardware slowdown halves the clock at least. A smaller loss is a passing event, such as a change of P-state.
constexpr double passing_event_above = 0.9;
// The power brake divides the clock behind the driver's back. Owners of a V100, an A30 and a CMP 170HX each kept a
// quarter of their speed, while the clock shown was between a quarter and four fifths of the usual one.
constexpr double kept_under_the_brake = 0.25;
// The draw, over the limit, from which the power cap's flag is believed: at the default limit, and at one set well
// below it. An H100 has shown the flag at 265 of 700 W.
constexpr double flag_believed_from = 0.75;
constexpr double lowered_flag_believed_from = 0.5;
// A Jetson's clocks that differ by less than this share are the same clock.
constexpr double same_jetson_clock = 0.03;

// Nothing where the clock is unknown, is as rated, or does not set the pace of this work.
std::optional<Finding> clock_change(const Evidence& e) {
  if (!is_compute(e.metric) || !e.clock_mhz || e.board.boost_mhz <= 0) return std::nullopt;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const double kept = *e.clock_mhz / rated;
  if (std::abs(kept - 1) < clock_reading_error) return std::nullopt;
  const bool may_be_lower = !e.clock_measured && rated < e.board.boost_mhz;
  const char* source = e.reported ? "" : e.clock_measured ? " (measured)" : " (by the driver)";
  return Finding{.cause = Cause::clock,
                 .kept = kept,
                 .basis = e.basis(),
                 .evidence = fmt::format("ran at {:.0f} MHz{}, not {:.0f}", *e.clock_mhz, source, rated),
                 .edges = may_be_lower ? std::optional(below_the_drivers_clock.times(kept)) : std::nullopt};
}

// What the step kept of the clock that the board would hold without its cause: at most the rated one, and in heavy
// work only what the default power limit allows.
double kept_of_usual(const Evidence& e, const Finding& step) {
  // The clock rises no faster than the power that it takes.
  const double limit = full_power_limit_w(e).value_or(e.conditions.power_limit_w.value_or(0));
  double kept = e.sustained && limit > 0 ? e.conditions.power_w.value_or(0) / limit : 0;
  // The usual clocks are those of the library's multiplies, and truepeak's own kernels hold higher ones.
  if (e.reported || e.by_library()) kept = std::max(kept, e.clock_mhz.value() / usual_clock(e).on_random_data);
  return std::clamp(kept, step.kept, 1.0);
}

std::optional<Finding> hardware_slowdown(const Evidence& e, Finding step) {
  const bool brake = e.conditions.flagged(Reason::power_brake);
  const bool heat = e.conditions.flagged(Reason::hardware_thermal);
  if (!brake && !heat && !e.conditions.flagged(Reason::hardware_slowdown)) return std::nullopt;

  step.cause = Cause::hardware_slowdown;
  const char* trigger = brake ? "the power brake" : heat ? "overheating" : "a hardware slowdown";
  step.evidence += fmt::format("; the board reports {}", trigger);
  // A laptop pulls the brake by design when its cable is out.
  if (e.on_battery() && !heat) {
    blame_power_saving(e, step);
  } else if (step.kept < passing_event_above || (e.sustained && (brake || heat))) {
    step.degraded = true;
    step.advice = slowdown_advice(e.conditions);
  }
  return step;
}

// Cool boards raise the flag too. It is still the cause where nothing else limits a long load, because the memory,
// which has its own sensor, can be the part that is hot.
bool flag_shows_heat(const Evidence& e) {
  const Conditions& state = e.conditions;
  const Heat heat = heat_of(state);
  const bool hot = heat == Heat::unread ? e.reported : heat >= Heat::warm;
  if (at_power_limit(e) && (!hot || state.flagged(Reason::power_cap))) return false;
  return hot || (e.sustained && !state.flagged(Reason::power_cap) && !e.on_battery());
}

// Many logs have no column of reasons, and the flag comes and goes.
bool temperature_shows_heat(const Evidence& e) {
  const Conditions& state = e.conditions;
  if (heat_of(state) < Heat::at_its_limit || at_power_limit(e) || state.flagged(Reason::power_cap) ||
      state.flagged(Reason::clock_setting))
    return false;
  const auto healthy = healthy_clocks(e, Cause::thermal);
  return healthy && e.clock_mhz < healthy->healthy_from;
}

std::optional<Finding> thermal(const Evidence& e, Finding step) {
  const Conditions& state = e.conditions;
  if (!(state.flagged(Reason::software_thermal) ? flag_shows_heat(e) : temperature_shows_heat(e))) return std::nullopt;
  const double kept = kept_of_usual(e, step);
  if (kept >= 1 && state.flagged(Reason::power_cap)) return std::nullopt;

  step.cause = Cause::thermal;
  step.evidence += "; slowed by heat";
  if (state.temperature_c) step.evidence += fmt::format(" at {:.0f} C", *state.temperature_c);
  offer_remedy(step, "Improve the cooling (airflow, dust, fans)", kept);
  return step;
}

// What shows that the power limit holds the clock, if anything does.
std::optional<std::string> sign_of_power_cap(const Evidence& e) {
  const Conditions& state = e.conditions;
  const double watts = state.power_w.value_or(0);
  const double limit = state.power_limit_w.value_or(HUGE_VAL);
  // Where someone gives a lowered limit and a low clock, and nothing else, the one is the reason for the other.
  if (e.reported && !state.power_w && state.reasons.value_or(0) == 0 &&
      same_power_limit * limit < full_power_limit_w(e).value_or(0))
    return fmt::format("its power limit is {:.0f} W", limit);
  // The flag also shows far below the limit, so it counts only where the power does not contradict it.
  const double share = state.power_share().value_or(1);
  const bool flagged = e.sustained && state.flagged(Reason::power_cap) && share >= flag_believed_from;
  // A limit that was set well below the default bites even in a burst, and the governor may then stay far under it.
  const bool lowered = held_by_a_lowered_limit(e) && (!e.sustained || share >= lowered_flag_believed_from);
  if (!flagged && !lowered && !at_power_limit(e)) return std::nullopt;
  if (e.sustained && state.power_share()) return fmt::format("it draws {:.0f} of {:.0f} W", watts, limit);
  return at_power_limit(e) ? fmt::format("it draws {:.0f} W", watts) : "the board reports its power cap";
}

std::optional<Finding> power_cap(const Evidence& e, Finding step) {
  const auto sign = sign_of_power_cap(e);
  if (!sign) return std::nullopt;

  step.cause = Cause::power_cap;
  step.evidence += "; " + *sign;
  if (const auto moved = e.conditions.power_limit_range_w)
    step.evidence += fmt::format(", a limit that moved from {:.0f} to {:.0f} W", moved->first, moved->second);
  // Only a limit below the default counts as a loss.
  const double kept_by_setting = std::max(clock_share_at(e.board, power_limit_kept(e)), kept_of_usual(e, step));
  step.recoverable = 1 - kept_by_setting;
  if (step.recoverable > 0) step.advice = default_limit_advice(e, kept_by_setting);
  // The default that a laptop reports on battery may be the battery's own.
  if (e.on_battery() && step.recoverable <= policy::limited_above) blame_power_saving(e, step);
  return step;
}

std::optional<Finding> clock_setting(const Evidence& e, Finding step) {
  if (!e.conditions.flagged(Reason::clock_setting)) return std::nullopt;
  step.cause = Cause::clock_setting;
  step.evidence += "; held there by a clock setting";
  if (e.on_battery()) {
    blame_power_saving(e, step);
  } else {
    offer_remedy(step, "Reset the clocks with " + setting_commands(e.settings, {"-rgc", "-rac"}),
                 kept_of_usual(e, step));
  }
  return step;
}

// A Jetson raises no flag, but says how high its power mode lets the clock go.
std::optional<Finding> power_mode(const Evidence& e, Finding step) {
  const auto allowed = e.settings.max_clock_mhz;
  if (!is_jetson(e.board) || step.kept > 1 - same_jetson_clock || !allowed ||
      std::abs(e.clock_mhz.value() / *allowed - 1) > same_jetson_clock)
    return std::nullopt;
  step.cause = Cause::clock_setting;
  const std::string mode = e.settings.power_mode ? "power mode " + *e.settings.power_mode : "its power mode";
  step.evidence += fmt::format("; {} allows {:.0f}", mode, *allowed);
  offer_remedy(step, fmt::format("{} raises the clock", jetson_remedy), step.kept);
  return step;
}

// Where no trip point is known, heat cannot be named as the cause, but a higher clock would be bad advice.
std::string module_remedy(const Conditions& state) {
  if (state.temperature_c && !state.thermal_margin_c && heat_of(state) == Heat::overheated)
    return fmt::format("At {:.0f} C the module may be slowed by heat. Improve the cooling", *state.temperature_c);
  return fmt::format("{} raises the clock", jetson_remedy);
}

std::optional<Finding> no_known_cause(const Evidence& e, Finding step) {
  const Conditions& state = e.conditions;
  const bool costly = 1 - step.kept > policy::limited_above;
  if (state.names_a_board_limit()) {
    step.evidence += "; the board reports its own operating or reliability limit";
  } else if (costly && has_power_to_spare(e)) {
    step.evidence += fmt::format("; it draws only {:.0f} of {:.0f} W{}", state.power_w.value(),
                                 state.power_limit_w.value(), state.reasons ? ", and gives no reason" : "");
  }
  if (costly && is_jetson(e.board)) {
    offer_remedy(step, module_remedy(state), step.kept);
  } else if (costly && e.on_battery()) {
    blame_power_saving(e, step);
  }
  return step;
}

std::optional<Finding> first_cause(const Evidence& e) {
  auto step = clock_change(e);
  // A flag that cost nothing is no cause.
  if (!step || step->kept > 1) return step;
  for (const auto rule : {hardware_slowdown, thermal, power_cap, clock_setting, power_mode, no_known_cause}) {
    if (auto finding = rule(e, *step)) return finding;
  }
  return std::nullopt;
}

// A power limit accounts for the clock that healthy boards hold at it, and for no lower one.
std::vector<Finding> split_at_the_power_limit(const Evidence& e, const Finding& whole) {
  if (whole.cause != Cause::power_cap || !(whole.degraded || whole.inconclusive) || e.rated_by_highest_clock ||
      false_power_advice(e))
    return {whole};
  Evidence heavy = e;
  heavy.any_work = true;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const double usual_mhz = std::min(usual_clock(heavy).at_this_limit, rated);
  if (usual_mhz <= e.clock_mhz || negligible(usual_mhz / rated)) return {whole};

  Finding cap = first_cause(e).value();
  cap.kept = usual_mhz / rated;
  cap.edges.reset();
  cap.basis = Basis::model;
  cap.evidence = fmt::format("healthy boards hold about {:.0f} MHz at this power limit", usual_mhz);
  const Finding rest{.cause = Cause::clock,
                     .kept = e.clock_mhz.value() / usual_mhz,
                     .basis = whole.basis,
                     .evidence = whole.evidence + "; that clock is too low for this limit",
                     .degraded = whole.degraded,
                     .inconclusive = whole.inconclusive,
                     .advice = whole.advice};
  return {cap, rest};
}

std::optional<Finding> hidden_brake(const Evidence& e) {
  if (e.clock_measured || !e.conditions.flagged(Reason::power_brake) || e.on_battery()) return std::nullopt;
  const auto shown = clock_change(e);
  if (!shown || shown->kept <= kept_under_the_brake || negligible(kept_under_the_brake / shown->kept))
    return std::nullopt;
  return Finding{
      .cause = Cause::hardware_slowdown,
      .kept = kept_under_the_brake / shown->kept,
      .basis = Basis::typical,
      .evidence = "the power brake typically leaves a quarter of the speed, whatever clock the driver shows"};
}

}  // namespace

std::optional<Finding> clock_cause(const Evidence& e) {
  auto finding = first_cause(e);
  // A slowdown is judged already. Someone chose a set clock, so it says nothing about the board.
  if (finding && finding->cause != Cause::hardware_slowdown && finding->cause != Cause::clock_setting)
    compare_with_healthy_clocks(e, *finding);
  return finding;
}

std::vector<Finding> findings_at_one_clock(const Evidence& e) {
  const auto cause = clock_cause(e);
  if (!cause) return {};
  return run_rules(e, {hidden_brake}, split_at_the_power_limit(e, *cause));
}

}  // namespace truepeak::core::rules
