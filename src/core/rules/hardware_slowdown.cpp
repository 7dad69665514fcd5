#include <fmt/core.h>

#include "core/rules/clock_step.hpp"
#include "core/rules/faults.hpp"

namespace truepeak::core::rules {

std::optional<Finding> hardware_slowdown(const Evidence& e) {
  const bool brake = e.conditions.flagged(Reason::power_brake);
  const bool heat = e.conditions.flagged(Reason::hardware_thermal);
  if (!brake && !heat && !e.conditions.flagged(Reason::hardware_slowdown)) return std::nullopt;
  auto finding = clock_loss(e, Cause::hardware_slowdown);
  if (!finding) return std::nullopt;

  const char* trigger = brake ? "the power brake" : heat ? "overheating" : "a hardware slowdown";
  finding->evidence += fmt::format("; the board reports {}", trigger);
  // A laptop pulls the brake by design when its cable is out.
  if (e.on_battery() && !heat) {
    blame_power_saving(e, *finding);
    return finding;
  }
  constexpr double passing_event_above = 0.9;
  // The slowdown halves the clock at least. A smaller loss is a passing event, such as a change
  // of P-state, unless the board names its trigger all through a long load.
  finding->degraded = finding->kept < passing_event_above || (e.sustained && (brake || heat));
  if (finding->degraded) finding->advice = slowdown_advice(e.conditions);
  return finding;
}

// The brake divides the clock behind the driver's back. Owners of a V100, an A30 and a CMP 170HX each kept a quarter of
// their speed, while the clock shown was between a quarter and four fifths of the usual one.
std::optional<Finding> hidden_brake(const Evidence& e) {
  constexpr double kept_under_the_brake = 0.25;
  if (e.clock_measured || !e.conditions.flagged(Reason::power_brake) || e.on_battery()) return std::nullopt;
  const auto shown = clock_change(e, Cause::hardware_slowdown);
  if (!shown || shown->kept <= kept_under_the_brake || negligible(kept_under_the_brake / shown->kept))
    return std::nullopt;
  return Finding{
      .cause = Cause::hardware_slowdown,
      .kept = kept_under_the_brake / shown->kept,
      .basis = Basis::typical,
      .evidence = "the power brake typically leaves a quarter of the speed, whatever clock the driver shows"};
}

}  // namespace truepeak::core::rules
