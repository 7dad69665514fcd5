#include "core/advice/guesses.hpp"
#include "core/rules/host_advice.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/advice/ranking.hpp"
#include "core/rules/before.hpp"

namespace truepeak::core {

namespace {

// Shares of what the steps explain. A result further off than the scatter of tuned work has a reason.
constexpr double faster_for_a_reason_above = 1.08;
constexpr double slower_for_a_reason_below = 0.95;
// No kernel gets this close to the physical limit of the memory.
constexpr double near_the_pins_above = 0.99;
// Boards that are not at their power limit stay closer than this to their rated clock.
constexpr double capped_clock_below = -0.15;

void guess_power_cap(const Evidence& e, const Standing& standing, std::span<const Step> steps, Guesses& guesses) {
  if (!is_compute(e.metric) || standing.too_high || std::ranges::count(steps, Cause::power_cap, &Step::cause) > 0)
    return;
  if (e.conditions.flagged(Reason::power_cap) && (!e.clock_mhz || standing.share < slower_for_a_reason_below))
    guesses.open(Cause::power_cap, -1, "the board reports it, and the SM clock under load shows what it costs");
  // The step says how far the clock fell, but not why.
  const auto step = std::ranges::find(steps, Cause::clock, &Step::cause);
  if (step != steps.end() && step->basis != Basis::specification && step->change() < capped_clock_below &&
      !e.conditions.reasons && !is_jetson(e.board)) {
    guesses.open(
        Cause::power_cap, 1.1,
        "the power limit is the usual reason for such a clock; give `nvidia-smi -q`, taken under load, to --from");
  }
}

}  // namespace

std::vector<Candidate> guesses_at_a_fall(const Evidence& e, double share) {
  Guesses guesses(share);
  guess_fall(e, guesses);
  return std::move(guesses).likeliest();
}

std::vector<Candidate> guesses_for(const Evidence& e, const Standing& standing, std::span<const Step> steps) {
  if (e.before && standing.low && *standing.got < edges_against_before(e).healthy_from * *e.before)
    return guesses_at_a_fall(e, standing.share);
  Guesses guesses(standing.got.value());
  guess_power_cap(e, standing, steps, guesses);

  const bool near_the_pins = is_memory(e.metric) && !e.cached() && guesses.got() > near_the_pins_above * standing.most;
  const bool code_loses = standing.share < code_loses_below;
  if (standing.too_high || standing.too_good || near_the_pins || standing.share > faster_for_a_reason_above) {
    guess_excess(e, standing, guesses);
  } else if (e.work.may_be_a_program()) {
    if (code_loses) guess_program_loss(guesses);
  } else if (e.lacking && code_loses) {
    guesses.open(Cause::slow_kernel, 0,
                 "a fallback converts as it goes, and is seldom tuned; time a format that the board has");
  } else if (standing.low || code_loses) {
    guess_shortfall(e, standing.explained, guesses);
  }
  return std::move(guesses).likeliest();
}

}  // namespace truepeak::core
