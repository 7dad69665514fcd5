#include "core/rules/rules.hpp"

#include <algorithm>

#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

// A larger gain is given as a factor, and from the second figure on without a decimal.
constexpr double gain_in_percent_up_to = 3;
constexpr double whole_factor_from = 10;

// What comes before the roof of the memory cannot be won back, since that roof would stay.
void withdraw_remedies_before_the_roof(std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    if (finding.cause == Cause::memory_bound) break;
    if ((finding.recoverable > 0 || finding.inconclusive) && !finding.degraded) finding.advice.clear();
    finding.recoverable = 0;
    finding.inconclusive = false;
  }
}

}  // namespace

std::vector<Finding> findings_of(const Evidence& e) {
  std::vector<Finding> findings;
  for (const auto stage : {clock_stage, traffic_stage, board_stage, ceiling_stage, multiply_stage, call_stage})
    std::ranges::move(stage(e), std::back_inserter(findings));
  if (e.limited_by_memory() && e.memory_bound()) withdraw_remedies_before_the_roof(findings);
  return findings;
}

std::vector<Finding> run_rules(const Evidence& e, std::initializer_list<Rule> rules, std::vector<Finding> earlier) {
  for (const Rule rule : rules) {
    if (auto finding = rule(e)) earlier.push_back(*std::move(finding));
  }
  return earlier;
}

bool negligible(double kept) { return kept > 1 - policy::smallest_step && kept < 1 + policy::smallest_step; }

Finding typical_finding(Cause cause, const Typical& share, std::string evidence) {
  return {.cause = cause,
          .kept = share.usual,
          .basis = Basis::typical,
          .evidence = std::move(evidence),
          .edges = share.edges()};
}

void offer_remedy(Finding& finding, std::string_view remedy, double kept) {
  finding.recoverable = 1 - kept;
  if (kept < 1) finding.advice = fmt::format("{}: {}.", remedy, gain_text(kept));
}

void blame_power_saving(const Evidence& e, Finding& finding) {
  const char* symptom = e.on_battery() ? "saves power on battery" : "seems to be saving power";
  offer_remedy(finding, fmt::format("The laptop {}. {} should end that", symptom, laptop_remedy(e.settings)),
               finding.kept);
}

std::string speed_text(double gain) {
  if (gain > gain_in_percent_up_to) return fmt::format("{:.{}f} times as fast", gain, gain < whole_factor_from ? 1 : 0);
  return fmt::format("{:.0f}% faster", 100 * (gain - 1));
}

std::string gain_text(double kept) { return "up to " + speed_text(1 / kept); }

}  // namespace truepeak::core::rules
