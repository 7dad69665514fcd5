// What a power limit costs, and how to raise it.

#include <algorithm>

#include "core/models/usual_clock.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

std::string way_to_limit(const Evidence& e, double watts) {
  if (e.in_laptop()) return laptop_remedy(e.settings);
  return setting_commands(e.settings, {fmt::format("-pl {:.0f}", watts)}) +
         (e.board.name.empty() ? " (on a laptop, mains power with its performance mode)" : "");
}

}  // namespace

bool at_power_limit(const Evidence& e) {
  // The controller holds the mean this close to the limit.
  constexpr double held_from = 0.9;
  const double limit = e.likely_power_limit_w().value_or(0);
  return e.sustained && limit > 0 && e.conditions.power_w >= held_from * limit;
}

std::string default_limit_advice(const Evidence& e, double kept) {
  // Only where both limits are known can the one keep less than the other.
  const double limit = e.conditions.power_limit_w.value();
  const double usual = full_power_limit_w(e).value();
  const double gain = 100 * (1 / kept - 1);
  if (e.in_laptop()) {
    return fmt::format(
        "The power limit is {:.0f} W, and this GPU can take {:.0f} W, which is about {:.0f}% faster. {} should raise "
        "it as far as the laptop's maker allows.",
        limit, usual, gain, way_to_limit(e, usual));
  }
  return fmt::format("The power limit is {:.0f} W, below the default. {} restores {:.0f} W: about {:.0f}% faster.",
                     limit, way_to_limit(e, usual), usual, gain);
}

std::optional<Finding> limit_below_highest(const Evidence& e) {
  const auto limit = e.conditions.power_limit_w;
  // A desktop's highest limit is an overclock, which says nothing of a board that is known.
  const auto highest =
      e.board.boost_mhz > 0 ? full_power_limit_w(e) : std::max(e.settings.max_power_limit_w, full_power_limit_w(e));
  if (!limit || !highest || *highest < same_power_limit * *limit || (e.conditions.power_w && !at_power_limit(e)))
    return std::nullopt;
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
  const double highest = e.settings.max_power_limit_w.value_or(0);
  if (!limit || highest < same_power_limit * *limit) return std::nullopt;
  return fmt::format(
      "The power limit is {:.0f} W, and this board allows up to {:.0f} W. {} may get there: about {:.0f}% faster "
      "while power is what limits it.",
      *limit, highest, way_to_limit(e, highest), 100 * (1 / clock_share_at(e.board, *limit / highest) - 1));
}

}  // namespace truepeak::core::rules
