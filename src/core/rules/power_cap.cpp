#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/ledger/policy.hpp"
#include "core/rules/clock_step.hpp"
#include "core/rules/limits.hpp"

namespace truepeak::core::rules {

namespace {

// The draw, over the limit, from which the flag is believed: at the default limit, and at one set well below it. An
// H100 has shown the flag at 265 of 700 W.
constexpr double flag_believed_from = 0.75;
constexpr double lowered_flag_believed_from = 0.5;
// Limits that differ by less are one limit, rounded in two ways.
constexpr double same_limit = 1.03;

std::string way_to_limit(const Evidence& e, double watts) {
  if (e.in_laptop()) return laptop_remedy(e.settings);
  return setting_commands(e.settings, {fmt::format("-pl {:.0f}", watts)}) +
         (e.board.name.empty() ? " (on a laptop, mains power with its performance mode)" : "");
}

std::string default_limit_advice(const Evidence& e, double kept) {
  const double usual = *full_power_limit_w(e);
  const double gain = 100 * (1 / kept - 1);
  if (e.in_laptop()) {
    return fmt::format(
        "The power limit is {:.0f} W, and this GPU can take {:.0f} W, which is about {:.0f}% faster. {} should raise "
        "it as far as the laptop's maker allows.",
        *e.conditions.power_limit_w, usual, gain, way_to_limit(e, usual));
  }
  return fmt::format("The power limit is {:.0f} W, below the default. {} restores {:.0f} W: about {:.0f}% faster.",
                     *e.conditions.power_limit_w, way_to_limit(e, usual), usual, gain);
}

}  // namespace

std::optional<Finding> power_cap(const Evidence& e) {
  const Conditions& state = e.conditions;
  // The flag also shows far below the limit, so it counts only where the power does not contradict it.
  const bool flagged =
      e.sustained && state.flagged(Reason::power_cap) && state.power_share().value_or(1) >= flag_believed_from;
  // A limit that was set well below the default bites even in a burst, and the governor may then stay far under it.
  const bool lowered =
      held_by_a_lowered_limit(e) && (!e.sustained || state.power_share().value_or(1) >= lowered_flag_believed_from);
  // Where someone gives a lowered limit and a low clock, and nothing else, the one is the reason for the other.
  const bool implied = e.reported && !state.power_w && state.reasons.value_or(0) == 0 && state.power_limit_w &&
                       same_limit * *state.power_limit_w < full_power_limit_w(e).value_or(0);
  if (!flagged && !lowered && !implied && !at_power_limit(e)) return std::nullopt;
  auto finding = clock_loss(e, Cause::power_cap);
  if (!finding) return std::nullopt;

  finding->evidence += e.sustained && state.power_share()
                           ? fmt::format("; {:.0f} of {:.0f} W", *state.power_w, *state.power_limit_w)
                       : implied           ? fmt::format("; its power limit is {:.0f} W", *state.power_limit_w)
                       : at_power_limit(e) ? fmt::format("; it draws {:.0f} W", *state.power_w)
                                           : "; the board reports its power cap";
  if (const auto moved = state.power_limit_range_w)
    finding->evidence += fmt::format(", a limit that moved from {:.0f} to {:.0f} W", moved->first, moved->second);
  // Only a limit below the default counts as a loss.
  const double kept_by_setting = std::max(clock_share_at(e.board, power_limit_kept(e)), kept_of_usual(e, *finding));
  finding->recoverable = 1 - kept_by_setting;
  if (finding->recoverable > 0) finding->advice = default_limit_advice(e, kept_by_setting);
  // The default that a laptop reports on battery may be the battery's own.
  if (e.on_battery() && finding->recoverable <= policy::limited_above) blame_power_saving(e, *finding);
  return finding;
}

std::optional<Finding> lowered_power_limit(const Evidence& e) {
  if (!e.assumed_clock) return std::nullopt;
  const UsualClock& usual = *e.assumed_clock;
  const double kept = usual.at_this_limit / usual.on_random_data;
  if (negligible(kept)) return std::nullopt;
  return Finding{.cause = Cause::power_cap,
                 .kept = kept,
                 .basis = Basis::model,
                 .evidence = fmt::format("about {:.0f} MHz at {:.0f} W instead of {:.0f}", usual.at_this_limit,
                                         *e.conditions.power_limit_w, *full_power_limit_w(e)),
                 .recoverable = 1 - kept,
                 .advice = default_limit_advice(e, kept),
                 .edges = Edges{kept * std::sqrt(kept), kept * kept}};
}

std::optional<Finding> limit_below_highest(const Evidence& e) {
  const auto limit = e.conditions.power_limit_w;
  // A desktop's highest limit is an overclock, which says nothing of a board that is known.
  const auto highest =
      e.board.boost_mhz > 0 ? full_power_limit_w(e) : std::max(e.settings.max_power_limit_w, full_power_limit_w(e));
  if (!limit || highest < same_limit * *limit || (e.conditions.power_w && !at_power_limit(e))) return std::nullopt;
  const double kept_of_default = clock_share_at(e.board, power_limit_kept(e));
  return Finding{
      .cause = Cause::power_cap,
      .kept = clock_share_at(e.board, *limit / *highest),
      .basis = Basis::model,
      .evidence = fmt::format("its power limit is {:.0f} W, of the {:.0f} that it can take", *limit, *highest),
      .recoverable = 1 - kept_of_default,
      .advice = kept_of_default < 1 ? default_limit_advice(e, kept_of_default) : ""};
}

std::optional<std::string> higher_limit_advice(const Evidence& e) {
  const auto limit = e.conditions.power_limit_w;
  if (!limit || e.settings.max_power_limit_w.value_or(0) < same_limit * *limit) return std::nullopt;
  return fmt::format(
      "The power limit is {:.0f} W, and this board allows up to {:.0f} W. {} may get there: about {:.0f}% faster "
      "while power is what limits it.",
      *limit, *e.settings.max_power_limit_w, way_to_limit(e, *e.settings.max_power_limit_w),
      100 * (1 / clock_share_at(e.board, *limit / *e.settings.max_power_limit_w) - 1));
}

}  // namespace truepeak::core::rules
