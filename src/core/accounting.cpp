#include "core/accounting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/candidates.hpp"
#include "core/peaks.hpp"
#include "core/rules/rules.hpp"
#include "core/typical.hpp"

namespace truepeak::core {
namespace {

using rules::Finding;

constexpr double limited_above = 0.10;
constexpr double worth_advice_above = 0.03;

std::vector<Finding> findings_of(const Evidence& e) {
  std::vector<Finding> findings;
  const auto apply = [&](rules::Rule rule) {
    auto finding = rule(e);
    if (finding) findings.push_back(*finding);
    return finding.has_value();
  };
  for (const rules::Rule rule :
       {rules::hardware_slowdown, rules::thermal, rules::power_cap, rules::clock_setting, rules::clock}) {
    if (apply(rule)) break;
  }
  for (const rules::Rule rule :
       {rules::memory_clock, rules::ecc, rules::link, rules::shared_device, rules::practical_ceiling}) {
    apply(rule);
  }
  return findings;
}

double kept_by(std::span<const Finding> findings, Cause cause) {
  const auto found = std::ranges::find(findings, cause, &Finding::cause);
  return found == findings.end() ? 1 : found->kept;
}

double highest_clock_mhz(const Evidence& e) {
  const double by_model = e.board.boost_mhz * (e.board.segment == Segment::data_centre ? 1 : 1.25);
  return std::max({by_model, e.settings.max_clock_mhz.value_or(0), e.clock_mhz.value_or(0)});
}

double physical_limit(const Evidence& e, double peak, std::span<const Finding> findings) {
  constexpr double timing_error = 1.01;
  double headroom = std::max({1.0, kept_by(findings, Cause::memory_clock), kept_by(findings, Cause::link)});
  if (is_compute(e.metric)) headroom = highest_clock_mhz(e) / rated_clock_mhz(e.board, e.metric);
  if (e.by_library() && e.metric == Metric::tensor_fp8 && e.board.rates.block_scaled_fp8) {
    headroom *= *e.board.rates.block_scaled_fp8 / e.board.rates.dense.at(e.metric);
  }
  return peak * headroom * timing_error;
}

// The least that a healthy board gives, as a share of what the steps explain.
double healthy_share(const Evidence& e, std::span<const Finding> findings) {
  const auto ceiling = typical(e.board, e.benchmark);
  const double share = ceiling ? ceiling->lowest / ceiling->usual : 0.75;
  // The probe saw the other work before or after ours, and switching between the two costs more for a
  // kernel that fills the SMs.
  const double kept = kept_by(findings, Cause::shared_device);
  return kept < 1 ? share * std::max(kept, 0.7) : share;
}

// No probe sees another process's transfers, so there is no step to size.
bool link_may_be_shared(const Evidence& e) { return is_pcie(e.metric) && e.time_share.value_or(1) < 0.9; }

// Why a result outside the healthy range would prove nothing against the device.
std::optional<std::string> doubt(const Evidence& e) {
  if (e.board.rates.unconfirmed.contains(e.metric)) {
    return "The rate per cycle of this hardware is not confirmed, so the peak may be wrong.";
  }
  if (is_compute(e.metric) && !e.clock_mhz) return "The clock could not be counted.";
  if (e.by_library() && e.board.segment == Segment::cpu) return "OpenBLAS's speed depends much on how it was built.";
  if (is_memory(e.metric) && e.sms_are_slow()) return "The SMs ran too slowly to be sure of keeping the memory busy.";
  if (is_memory(e.metric) && e.board.segment == Segment::embedded)
    return "The power mode sets this module's memory clock; `nvpmodel -q` shows it.";
  if (is_pcie(e.metric) && !e.conditions.link)
    return "Without NVML the link is unknown, and it may be slower than the board's.";
  if (link_may_be_shared(e)) return "Other work shares this device, and perhaps its link.";
  return std::nullopt;
}

void judge(const Evidence& e, std::span<const Finding> findings, Ledger& ledger) {
  const Step& remainder = ledger.steps.back();
  const bool too_high = remainder.to > physical_limit(e, ledger.steps.front().from, findings);
  const bool too_low = remainder.to < remainder.from * healthy_share(e, findings);
  const bool degraded = std::ranges::any_of(findings, &Finding::degraded);
  const bool limited = std::ranges::any_of(findings, [](const Finding& f) { return f.recoverable > limited_above; });
  const auto excuse = too_high || too_low || link_may_be_shared(e) ? doubt(e) : std::nullopt;

  if (too_high && !excuse) {
    ledger.verdict = Verdict::impossible;
    ledger.advice.emplace_back(
        "This is above the hardware's physical limit, so the measurement or the catalog is wrong.");
  } else if (degraded || (too_low && !excuse)) {
    ledger.verdict = Verdict::suspect;
  } else if (limited) {
    ledger.verdict = Verdict::limited;
  } else {
    ledger.verdict =
        excuse || std::ranges::any_of(findings, &Finding::inconclusive) ? Verdict::unknown : Verdict::healthy;
  }
  if (too_high) ledger.candidates = excess_candidates(e);
  if (too_low || link_may_be_shared(e)) ledger.candidates = shortfall_candidates(e);
  if (excuse) {
    ledger.advice.push_back(*excuse);
  } else if (too_low) {
    ledger.advice.push_back(fmt::format(
        "Healthy devices give at least {} here. If a second run agrees, save it with --json for the vendor.",
        format_quantity(remainder.from * healthy_share(e, findings), e.metric)));
  }
}

}  // namespace

Ledger account_for(const Evidence& evidence, double got) {
  Ledger ledger{.unit = unit_of(evidence.metric)};
  const auto start = peak(evidence.board, evidence.metric);
  if (!start) {
    ledger.advice.emplace_back("No peak is known for this work on this device, so there is nothing to judge it by.");
    return ledger;
  }
  const auto findings = findings_of(evidence);
  double rate = *start;
  for (const Finding& finding : findings) {
    ledger.steps.push_back({finding.cause, rate, rate * finding.kept, finding.basis, finding.evidence});
    rate *= finding.kept;
    if (finding.degraded || finding.inconclusive || finding.recoverable > worth_advice_above)
      ledger.advice.push_back(finding.advice);
  }
  ledger.steps.push_back({Cause::unexplained, rate, got, Basis::measured, "what the other steps leave"});
  judge(evidence, findings, ledger);
  return ledger;
}

}  // namespace truepeak::core
