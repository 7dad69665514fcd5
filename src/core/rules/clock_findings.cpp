// Turns the rules about the clock into steps, for a benchmark, a typed state, a pasted log and a watched program alike.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/catalog/peaks.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/clock_step.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/healthy_clocks.hpp"

namespace truepeak::core::rules {

namespace {

// A board takes a moment to speed up after a pause, so a low clock with no reason must last this share of the load.
constexpr double lasting_share = 0.25;
// A spell of this share is as good as the whole.
constexpr double nearly_all = 0.9;

// A power limit accounts for the clock that healthy boards hold at it, and for no lower one.
std::optional<Finding> split_off_what_the_limit_leaves(const Evidence& e, Finding& cap) {
  if (cap.cause != Cause::power_cap || !(cap.degraded || cap.inconclusive) || e.rated_by_highest_clock ||
      false_power_advice(e))
    return std::nullopt;
  Evidence heavy = e;
  heavy.any_work = true;
  const double rated = rated_clock_mhz(e.board, e.metric);
  const double usual_mhz = std::min(usual_clock(heavy).at_this_limit, rated);
  if (usual_mhz <= *e.clock_mhz || negligible(usual_mhz / rated)) return std::nullopt;

  Finding rest{.cause = Cause::clock,
               .kept = *e.clock_mhz / usual_mhz,
               .basis = cap.basis,
               .evidence = fmt::format("{}; that is too low for this limit", cap.evidence),
               .degraded = cap.degraded,
               .inconclusive = cap.inconclusive,
               .advice = cap.advice};
  cap = power_cap(e).value();
  cap.kept = usual_mhz / rated;
  cap.edges.reset();
  cap.basis = Basis::model;
  cap.evidence = fmt::format("healthy boards hold about {:.0f} MHz at this power limit", usual_mhz);
  return rest;
}

std::vector<Finding> findings_in_one_spell(const Evidence& e) {
  std::vector<Finding> findings;
  if (auto finding = clock_cause(e)) {
    const auto rest = split_off_what_the_limit_leaves(e, *finding);
    findings.push_back(*std::move(finding));
    if (rest) findings.push_back(*rest);
  }
  if (auto brake = hidden_brake(e)) findings.push_back(*std::move(brake));
  return findings;
}

// Turns a finding about a spell into one about all the load.
void dilute(Finding& finding, const Evidence& e, const Spell& spell) {
  finding.recoverable *= spell.share;
  finding.edges.reset();
  if (spell.share < nearly_all)
    finding.evidence +=
        fmt::format(", in {:.0f}% of the {}", 100 * spell.share, e.reported ? "samples under load" : "work");
  if (finding.cause == Cause::clock && spell.share < lasting_share && finding.degraded) {
    finding.degraded = false;
    finding.inconclusive = true;
  }
  if (spell.fleeting || (finding.inconclusive && 1 - finding.kept <= policy::advise_above))
    finding = {finding.cause, finding.kept, finding.basis, finding.evidence};
}

}  // namespace

std::optional<Finding> clock_cause(const Evidence& e) {
  if (auto finding = hardware_slowdown(e)) return finding;
  for (const Rule rule : {thermal, power_cap, clock_setting, clock}) {
    auto finding = rule(e);
    if (!finding) continue;
    // Someone chose a set clock, so it says nothing about the board.
    if (finding->cause != Cause::clock_setting) compare_with_healthy_clocks(e, *finding);
    return finding;
  }
  return std::nullopt;
}

std::vector<Finding> clock_findings(const Evidence& e) {
  std::vector<Finding> findings = findings_in_one_spell(e);
  const double usual = kept_by(findings);
  double kept_so_far = usual;
  Evidence part = e;
  for (const Spell& spell : e.spells) {
    part.clock_mhz = spell.clock_mhz;
    part.conditions = spell.conditions;
    double from = usual;
    double to = 1;
    for (Finding& finding : findings_in_one_spell(part)) {
      to *= finding.kept;
      const double lost = spell.share * (std::exchange(from, to) - to);
      finding.kept = 1 - lost / kept_so_far;
      kept_so_far -= lost;
      dilute(finding, e, spell);
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace truepeak::core::rules
