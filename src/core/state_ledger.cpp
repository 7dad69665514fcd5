#include "core/state_ledger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/guesses/guesses.hpp"
#include "core/rules/counted_clock.hpp"

namespace truepeak::core {
namespace {

void raise_to(Ledger& ledger, Verdict verdict) { ledger.verdict = std::min(ledger.verdict, verdict); }

// Without a rated clock to compare with, the highest power limit is the only yardstick.
std::optional<rules::Finding> cap_below_highest_limit(const Evidence& e) {
  const Conditions& now = e.conditions;
  if (!rules::at_power_limit(e) || !rules::higher_limit_advice(e)) return std::nullopt;
  return rules::Finding{.cause = Cause::power_cap,
                        .kept = clock_share_at(e.board, *now.power_limit_w / *e.max_power_limit_w),
                        .basis = Basis::model,
                        .evidence = fmt::format("draws {:.0f} W at a limit of {:.0f}, of the {:.0f} that it allows",
                                                *now.power_w, *now.power_limit_w, *e.max_power_limit_w),
                        .recoverable = 1 - clock_share_at(e.board, power_limit_kept(e))};
}

void judge_clock(const GpuState& state, const Evidence& e, Ledger& ledger) {
  const bool comparable = e.clock_mhz && e.board.boost_mhz > 0;
  if (comparable) raise_to(ledger, Verdict::healthy);
  auto finding = comparable ? rules::clock_cause(e) : cap_below_highest_limit(e);
  if (!finding) {
    if (comparable) ledger.steps.push_back({Cause::unexplained, 1, 1, Basis::reported, "no result was given"});
    return;
  }
  ledger.steps = {{finding->cause, 1, finding->kept, finding->basis, finding->evidence},
                  {Cause::unexplained, finding->kept, finding->kept, Basis::reported, "no result was given"}};
  // A board that has little to do slows down by design.
  if (finding->cause == Cause::clock && finding->degraded && state.busy_percent.value_or(0) < 90) {
    ledger.verdict = Verdict::unknown;
    ledger.advice.emplace_back("The clock is low, but the GPU may just have little to do. Look again under full load.");
    return;
  }
  raise_to(ledger, finding->degraded                      ? Verdict::suspect
                   : finding->recoverable > limited_above ? Verdict::limited
                                                          : Verdict::healthy);
  if (!finding->advice.empty()) ledger.advice.push_back(finding->advice);
}

void judge_flags(const Evidence& e, Ledger& ledger) {
  const Conditions& now = e.conditions;
  if (now.names_a_fault() && ledger.verdict != Verdict::suspect) {
    raise_to(ledger, Verdict::suspect);
    ledger.advice.emplace_back(
        now.flagged(Reason::power_brake)
            ? "The power brake is on, which cuts the clock to a fraction. Check the power supply and its cables."
            : "The board is overheating, which cuts the clock to a fraction. Check the fans and the heat sink.");
  }
  if (ledger.steps.empty() || !e.clock_mhz) {
    ledger.candidates = flagged_candidates(e, ledger.steps);
  } else if (ledger.steps.front().to >= 1 && rules::at_power_limit(e) && now.flagged(Reason::power_cap)) {
    ledger.candidates.push_back(
        {Cause::power_cap, "it holds its rated clock, and would boost further at a higher limit"});
  }
}

// The memory clock and the link limit other work than the SM clock does, so they get no step in its ledger.
void judge_memory_and_link(const GpuState& state, Evidence e, Ledger& ledger) {
  e.metric = Metric::memory_read;
  if (const auto memory = rules::memory_clock(e);
      memory && memory->recoverable > limited_above && state.busy_percent.value_or(0) >= 90) {
    raise_to(ledger, Verdict::limited);
    ledger.candidates.push_back(
        {Cause::memory_clock, memory->evidence + "; `truepeak run memory` shows what it costs"});
    ledger.advice.push_back(memory->advice);
  }
  e.metric = Metric::pcie_h2d;
  const auto link = rules::link(e);
  if (!link || link->advice.empty() || e.conditions.link->lanes >= e.board.pcie->lanes) return;
  if (link->degraded) raise_to(ledger, Verdict::suspect);
  if (4 * e.conditions.link->lanes <= e.board.pcie->lanes) raise_to(ledger, Verdict::limited);
  ledger.candidates.push_back({Cause::link, link->evidence + "; only transfers feel it, as `truepeak run pcie` shows"});
  ledger.advice.push_back(link->advice);
}

std::string limiter_text(const GpuState& state, const Evidence& e) {
  const Conditions& now = e.conditions;
  std::vector<std::string> facts;
  if (state.busy_percent) facts.push_back(fmt::format("{:.0f}% busy", *state.busy_percent));
  if (e.clock_mhz) facts.push_back(fmt::format("{:.0f} MHz", *e.clock_mhz));
  if (now.power_w)
    facts.push_back(now.power_limit_w ? fmt::format("{:.0f} of {:.0f} W", *now.power_w, *now.power_limit_w)
                                      : fmt::format("{:.0f} W", *now.power_w));
  if (now.temperature_c) facts.push_back(fmt::format("{:.0f} C", *now.temperature_c));
  const std::string seen = facts.empty() ? "" : fmt::format("It shows {}. ", fmt::join(facts, ", "));
  if (rules::at_power_limit(e) && (now.flagged(Reason::power_cap) || now.power_share() > 0.97)) {
    return seen + "The power limit sets its clock, as it does on any board under heavy work.";
  }
  if (!now.reasons) return seen + "The reasons for its clock are not shown.";
  return seen + (flagged_candidates(e, {}).empty() ? "The board reports nothing that holds its clock back."
                                                   : "The board reports that its clock is held back.");
}

}  // namespace

void judge_episodes(const GpuState& state, Ledger& ledger) {
  for (const Episode& episode : state.episodes) {
    const bool heat = episode.reason == Reason::software_thermal;
    const double loss = episode.clock_mhz && state.clock_mhz ? 1 - *episode.clock_mhz / *state.clock_mhz : 1;
    if (heat && loss < 0.03) continue;
    if (!heat || loss * episode.share > limited_above) raise_to(ledger, heat ? Verdict::limited : Verdict::suspect);
    ledger.advice.push_back(
        fmt::format("In {:.0f}% of the samples under load, {} slowed it{}.", 100 * episode.share,
                    heat                                    ? "heat"
                    : episode.reason == Reason::power_brake ? "the power brake"
                                                            : "overheating",
                    episode.clock_mhz ? fmt::format(" to about {:.0f} MHz", *episode.clock_mhz) : ""));
  }
}

Ledger state_ledger(const GpuState& state, const Evidence& e) {
  Ledger ledger{.unit = Unit::share};
  if (state.looks == 0) {
    ledger.advice.emplace_back(
        "This describes the GPU, but shows neither its state nor a result. Give --metric and --got.");
    return ledger;
  }
  if (state.loaded_looks == 0 && !e.clock_mhz) {
    ledger.advice.push_back(fmt::format("{} Take another while the work runs.", idle_is_no_evidence));
  } else {
    ledger.advice.push_back(limiter_text(state, e));
    judge_clock(state, e, ledger);
    const bool capped =
        (rules::at_power_limit(e) || (!e.conditions.power_w && e.conditions.flagged(Reason::power_cap))) &&
        ledger.advice.size() == 1;
    if (const auto higher = rules::higher_limit_advice(e); higher && capped) ledger.advice.push_back(*higher);
  }
  if (const double busy = state.mean_busy_percent.value_or(0); busy >= 0.5 && busy < 60) {
    ledger.advice.push_back(
        fmt::format("Over all the samples, kernels ran only {:.0f}% of the time. If the work ran throughout, the GPU "
                    "mostly waits: look at the host's side, such as its data loading.",
                    busy));
  }
  judge_flags(e, ledger);
  judge_episodes(state, ledger);
  judge_memory_and_link(state, e, ledger);
  ledger.candidates.resize(std::min<std::size_t>(ledger.candidates.size(), 3));
  return ledger;
}

}  // namespace truepeak::core
