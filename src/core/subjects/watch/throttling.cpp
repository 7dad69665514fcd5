#include <algorithm>
#include <cmath>
#include <map>

#include "core/ledger/policy.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/rules.hpp"
#include "core/subjects/watch/losses.hpp"

namespace truepeak::core {
namespace {

// An RTX 2080 SUPER's counter of the power cap runs at 39 of 250 W, so it counts only from this share of the limit.
constexpr double power_cap_counts_from = 0.5;
// The clock is not known more closely than this.
constexpr double least_clock_change = 0.01;
// The slowdown's bit flickers on a change of P-state, so one interval with a reason proves nothing.
constexpr double fleeting_seconds = 0.45;
// A reason holds in a spell if it was flagged for this share of it.
constexpr double flagged_from = 0.5;

std::optional<Finding> clock_cause_in(const Interval& interval, Evidence& e) {
  e.clock_mhz = interval.clock();
  e.conditions = interval.conditions();
  return rules::clock_cause(e);
}

Cause cause_of(Signal reason) {
  if (reason <= Signal::hardware_slowdown) return Cause::hardware_slowdown;
  if (reason == Signal::thermal) return Cause::thermal;
  if (reason == Signal::power_cap) return Cause::power_cap;
  return reason == Signal::clock_setting ? Cause::clock_setting : Cause::clock;
}

// The reason that gets a cause's loss: of several that are flagged, the gravest.
std::optional<Signal> reason_behind(Cause cause, const Interval& spell) {
  for (const auto& [reason, bit] : reason_signals) {
    if (cause_of(reason) == cause && (spell.or_zero(reason) >= flagged_from || cause == Cause::power_cap))
      return reason;
  }
  return std::nullopt;
}

double seconds_flagged(Signal reason, std::span<const Interval> working) {
  double seconds = 0;
  for (const Interval& interval : working) {
    const bool contradicted =
        reason == Signal::power_cap && interval.conditions().power_share().value_or(1) < power_cap_counts_from;
    if (!contradicted) seconds += interval.or_zero(reason) * interval.seconds;
  }
  return seconds;
}

}  // namespace

WatchedLosses clock_losses(std::span<const Interval> working, const Device& device, Metric metric) {
  Evidence e{.board = identify(device),
             .settings = device.settings,
             .benchmark = has_tensor_rating(metric) ? multiply_id(metric) : std::string(id_of(metric)),
             .metric = metric,
             .sustained = true};
  // The intervals in which one cause set the clock, each as long as its work.
  std::map<Cause, std::vector<Interval>> spells;
  double work_seconds = 0;
  // Measuring starts a moment after the work, and NVML's clock for that moment would only blur it.
  e.clock_measured =
      3 * std::ranges::count_if(working, [](const Interval& each) { return each[Signal::clock_mhz].has_value(); }) >=
      std::ssize(working);
  const Signal clock = e.clock_measured ? Signal::clock_mhz : Signal::reported_clock_mhz;
  for (Interval interval : working) {
    interval.seconds *= interval.running();
    if (!e.clock_measured) interval[Signal::clock_mhz].reset();
    if (interval.or_zero(clock) <= 0 || interval.seconds <= 0) continue;
    work_seconds += interval.seconds;
    const auto finding = clock_cause_in(interval, e);
    if (!finding) continue;
    // The power swings around its limit, and one reading may catch a trough. The spell as a whole must still prove the
    // cap.
    const bool capped = finding->cause == Cause::clock && finding->kept < 1 && e.conditions.flagged(Reason::power_cap);
    spells[capped ? Cause::power_cap : finding->cause].push_back(interval);
  }

  std::map<Signal, double> lost_to;
  std::vector<Spell> parts;
  for (const auto& [cause, intervals] : spells) {
    const Interval spell = merged(intervals);
    const auto finding = clock_cause_in(spell, e);
    if (!finding) continue;
    const double share = spell.seconds / work_seconds;
    if (const auto reason = reason_behind(finding->cause, spell))
      lost_to[*reason] += std::max(0.0, share * (1 - finding->kept));
    // A board slows down by design when it has little to do.
    const bool by_design = finding->cause == Cause::clock && spell.running() < policy::fully_busy_from;
    parts.push_back({share, e.clock_mhz, e.conditions,
                     by_design || (spell.seconds < fleeting_seconds && !e.conditions.names_a_fault())});
  }

  e.spells = std::move(parts);
  e.clock_mhz.reset();
  WatchedLosses losses{.findings = rules::clock_findings(e)};
  std::erase_if(losses.findings,
                [](const Finding& each) { return std::abs(1 - each.kept) < least_clock_change && !each.degraded; });
  for (const auto& [reason, bit] : reason_signals) {
    const double seconds = seconds_flagged(reason, working);
    if (seconds > 0 || lost_to.contains(reason)) losses.throttling.push_back({reason, seconds, lost_to[reason]});
    if (seconds >= fleeting_seconds) e.reasons_seen |= bit;
  }
  const Interval work = merged(working);
  e.clock_mhz = work.clock();
  e.conditions = work.conditions();
  losses.concerns = hardware_concerns(e, losses.findings);
  return losses;
}

}  // namespace truepeak::core
