#include "core/subjects/snapshot/state_ledger.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "core/advice/remarks.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/doubts.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/limits.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {

namespace {

// Of the time in a log, in percent. Below the first nothing ran, and below the second the GPU mostly waited.
constexpr double ran_at_all_from = 0.5;
constexpr double mostly_waits_below = 60;
// A link with a quarter of its rate slows any program that loads data.
constexpr double very_slow_link = 0.26;

Evidence about_any_work(const GpuState& state, Evidence e) {
  e.any_work = true;
  e.metric = Metric::fp32;
  if (e.board.boost_mhz <= 0 && state.max_clock_mhz) {
    e.board.boost_mhz = *state.max_clock_mhz;
    e.rated_by_highest_clock = true;
  }
  return e;
}

bool has_comparable_clock(const Evidence& e) { return e.clock_mhz && e.board.boost_mhz > 0; }

const char* why_no_comparison(const Evidence& e) {
  return e.clock_mhz ? "Without the board's name or its highest clock, this clock cannot be compared with healthy ones."
                     : "Nothing shows the SM clock under load.";
}

// The memory clock and the link limit other work than the SM clock does, so they get no step in its ledger.
void add_memory_and_link(Evidence e, bool loaded, std::vector<Concern>& concerns) {
  e.metric = Metric::memory_read;
  if (const auto memory = rules::memory_clock(e);
      memory && memory->recoverable > policy::limited_above && loaded && e.fully_busy) {
    concerns.push_back(
        {Verdict::limited, memory->advice,
         Candidate{Cause::memory_clock, memory->evidence + "; `truepeak run memory` shows what it costs"}});
  }
  e.metric = Metric::pcie_h2d;
  const auto link = rules::link(e);
  if (!link || link->advice.empty() || !e.conditions.link || !e.board.pcie) return;
  // An idle link slows down, but keeps its lanes.
  const bool narrow = e.conditions.link->lanes < e.board.pcie->lanes;
  const bool very_slow = link->kept <= very_slow_link && (narrow || (loaded && e.fully_busy));
  if (!narrow && !very_slow) return;
  concerns.push_back(
      {link->degraded && narrow ? Verdict::suspect
       : very_slow              ? Verdict::limited
                                : Verdict::healthy,
       link->advice,
       Candidate{Cause::link, link->evidence + "; this slows only transfers, as `truepeak run pcie` shows"}});
}

std::string readings_text(const GpuState& state, const Evidence& e) {
  const Conditions& now = e.conditions;
  std::vector<std::string> facts;
  if (state.busy_percent) facts.push_back(fmt::format("{:.0f}% busy", *state.busy_percent));
  if (e.clock_mhz) facts.push_back(fmt::format("{:.0f} MHz", *e.clock_mhz));
  if (now.power_w)
    facts.push_back(now.power_limit_w ? fmt::format("{:.0f} of {:.0f} W", *now.power_w, *now.power_limit_w)
                                      : fmt::format("{:.0f} W", *now.power_w));
  if (now.temperature_c) facts.push_back(fmt::format("{:.0f} C", *now.temperature_c));
  return facts.empty() ? ""
                       : fmt::format("{} GPU reports {}.",
                                     state.snapshots_under_load > 0 && state.snapshots_under_load < state.snapshots
                                         ? "While working, the"
                                         : "The",
                                     fmt::join(facts, ", "));
}

bool is_held_by_its_limit(const Evidence& e) {
  return rules::at_power_limit(e) && e.clock_mhz < e.settings.max_clock_mhz.value_or(HUGE_VAL);
}

std::string all_clear_text(const Evidence& e) {
  const auto healthy = rules::healthy_clocks(e, rules::at_power_limit(e) ? Cause::power_cap : Cause::clock);
  return fmt::format(
      "{}{}",
      healthy ? fmt::format("Healthy boards hold {:.0f} MHz or more here.", healthy->healthy_from)
              : "These readings show no fault.",
      is_held_by_its_limit(e) ? " The power limit sets the clock, as it does on any board under heavy work." : "");
}

Remarks remarks_on_state(const GpuState& state, const Evidence& e, const Standing& /*standing*/, const Ledger& ledger) {
  Remarks remarks{.opening = {readings_text(state, e)}};
  if (ledger.verdict == Verdict::healthy) remarks.opening.push_back(all_clear_text(e));
  const bool capped = is_held_by_its_limit(e) || (!e.conditions.power_w && e.conditions.flagged(Reason::power_cap));
  const bool sized = std::ranges::count(ledger.steps, Cause::power_cap, &Step::cause) > 0;
  if (capped && !sized && ledger.verdict != Verdict::suspect) {
    remarks.candidates.push_back(
        {Cause::power_cap, has_comparable_clock(e)
                               ? "the clock would be higher with a higher power limit"
                               : "the board is at its power limit; the SM clock under load shows the cost"});
  }
  if (capped && ledger.verdict >= Verdict::healthy && power_limit_kept(e) >= 1)
    remarks.closing.push_back(rules::higher_limit_advice(e).value_or(""));
  return remarks;
}

Decider state_decider(const Evidence& e) {
  if (has_comparable_clock(e) && e.fully_busy && can_be_measured(e.board)) return {"truepeak", "on that machine"};
  return {is_jetson(e.board) ? "tegrastats" : "nvidia-smi -q", "under full load, and give its output to --from"};
}

}  // namespace

Account state_account(const GpuState& state, Evidence evidence) {
  const Evidence e = about_any_work(state, std::move(evidence));
  const bool loaded = state.snapshots_under_load > 0 || e.clock_mhz || state.snapshots == 0;
  Account account{.unit = Unit::share, .basis = Basis::reported, .needs_result = false, .decider = state_decider(e)};
  if (loaded) {
    account.findings = rules::clock_findings(e);
    if (auto limit = has_comparable_clock(e) ? std::nullopt : rules::limit_below_highest(e))
      account.findings.push_back(*std::move(limit));
    if (has_comparable_clock(e) || !account.findings.empty()) account.start = 1;
    account.remarks = std::bind_front(remarks_on_state, state, e);
  }
  account.concerns = hardware_concerns(e, account.findings);
  add_memory_and_link(e, loaded, account.concerns);
  if (!has_comparable_clock(e))
    account.concerns.push_back({Verdict::unknown, loaded ? why_no_comparison(e) : idle_is_no_evidence});
  if (const double busy = state.mean_busy_percent.value_or(0); busy >= ran_at_all_from && busy < mostly_waits_below) {
    account.concerns.push_back(
        {Verdict::healthy, fmt::format("The GPU was busy only {:.0f}% of the time in this log. If your program ran "
                                       "throughout, the GPU mostly waits for the CPU: check the data loading first.",
                                       busy)});
  }
  return account;
}

Account change_account(const GpuState& state, Evidence evidence) {
  const Evidence e = about_any_work(state, evidence);
  Account account = state_account(state, std::move(evidence));
  account.start = 1;
  account.needs_result = true;
  // The earlier run had the losses of a healthy board too, so the steps hold only what lies beyond those.
  std::erase_if(account.findings, [](const Finding& each) {
    return !each.degraded && !each.inconclusive && each.recoverable <= 0 && each.cause != Cause::hardware_slowdown;
  });
  if (has_comparable_clock(e) && !account.findings.empty()) {
    Finding& first = account.findings.front();
    first.kept =
        std::min(1.0, first.kept * e.board.boost_mhz / std::min(usual_clock(e).on_random_data, e.board.boost_mhz));
  }
  account.edges = edges_against_before(e);
  add_doubts_about_any_work(e, account);
  if (const double power = power_limit_kept(e); power < 1 && !e.clock_mhz) {
    account.doubts.push_back(
        {"A lowered limit costs work that keeps the memory busy more than other work, since the memory takes its power "
         "first.",
         account.edges.suspect_below * clock_share_beside_memory(e.board, power) / clock_share_at(e.board, power)});
  }
  account.remarks = [state, e](const Standing& standing, const Ledger& /*ledger*/) {
    return Remarks{
        .opening = {fmt::format("The same code now runs at {:.0f}% of its earlier speed.", 100 * standing.got.value()),
                    readings_text(state, e)},
        .candidates = standing.low ? guesses_at_a_fall(e, standing.share) : std::vector<Candidate>{}};
  };
  return account;
}

}  // namespace truepeak::core
