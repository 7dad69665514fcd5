#include "core/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/candidates.hpp"
#include "core/guesses/guesses.hpp"
#include "core/host_advice.hpp"
#include "core/limits.hpp"
#include "core/models/by_experiment.hpp"
#include "core/next_steps.hpp"
#include "core/peaks.hpp"

namespace truepeak::core {
namespace {

constexpr double worth_advice_above = 0.03;

// No probe sees another process's transfers, so there is no step to size.
bool link_may_be_shared(const Evidence& e) { return is_pcie(e.metric) && e.time_share.value_or(1) < 0.9; }

bool memory_clock_is_hidden(const Evidence& e) {
  return !e.reported && e.paced_by_pins() && e.board.segment == Segment::embedded && !e.conditions.memory_clock_mhz;
}

// Some results inside the healthy range must not be called healthy either. A Jetson's range is so wide that it would
// take in a memory clock a third down.
bool needs_a_second_look(const Evidence& e, const Standing& standing) {
  return link_may_be_shared(e) || (memory_clock_is_hidden(e) && !e.footprint && standing.share < 0.8);
}

std::optional<std::string> workload_doubt(const Evidence& e) {
  if (!e.footprint || in_group(e.benchmark, "memory")) return std::nullopt;
  if (e.board.segment == Segment::cpu) return "This work's speed on a CPU depends much on the library and the caches.";
  if (e.chosen_problem || (e.work.has_constant_data() && !in_group(e.benchmark, "nbody")))
    return "The library's speed depends on the problem, so this says little about the board.";
  return rules::ceiling_of(e)->is_estimate() ? std::optional<std::string>(unmeasured_advice) : std::nullopt;
}

std::optional<std::string> link_doubt(const Evidence& e, const Standing& standing) {
  if (!e.conditions.link) return "Without NVML the link is unknown, and it may be slower than the board's.";
  if (e.is_mig_slice()) return "The slices of a card share its link, and another may be using it.";
  if (link_may_be_shared(e)) return "Other work shares this device, and perhaps its link.";
  // Two GPUs behind one switch get half of its uplink each.
  if (e.settings.virtual_machine == true && standing.too_low && standing.share > 0.45)
    return "A virtual machine shares the host's memory and links with other guests. Run again later.";
  return std::nullopt;
}

// Why a result outside the healthy range would prove nothing against the device.
std::optional<std::string> doubt(const Evidence& e, const Standing& standing) {
  // Halving or doubling is all that an unconfirmed rate can be blamed for.
  const bool far_off = e.reported && (standing.share < 0.25 || standing.share > 4);
  if (e.board.rates.unconfirmed.contains(e.metric) && !far_off) {
    return "The rate per cycle of this hardware is not confirmed, so the peak may be wrong.";
  }
  if (standing.too_high && e.reported) {
    if (!is_memory(e.metric) || e.board.l2_mb > 0 || traffic_of(e.work, e.metric).value_or(HUGE_VAL) > gibibyte / 4)
      return std::nullopt;
    return "The size of this board's L2 is not known, and the buffers may fit into it.";
  }
  if ((is_memory(e.metric) || (e.footprint && e.memory_bound())) && e.sms_are_slow())
    return "The SMs ran too slowly to be sure of keeping the memory busy.";
  if (e.reported) return std::nullopt;
  if (is_compute(e.metric) && !e.clock_mhz) return "The clock could not be counted.";
  if (auto about_workload = workload_doubt(e); about_workload && (standing.too_low || e.board.segment == Segment::cpu))
    return about_workload;
  if (e.by_experiment() && standing.too_low)
    return "The same kernel at other depths was faster than this, which says more about the shape than the board.";
  if (e.by_library() && e.board.segment == Segment::cpu) return "OpenBLAS's speed depends much on how it was built.";
  if (memory_clock_is_hidden(e))
    return "The power mode sets this module's memory clock, which is not known here. On a Jetson, `sudo truepeak` "
           "reads it.";
  // Even a small part of the buffers behind the link halves the rate.
  if (e.paced_by_pins() && pages_memory(e.settings) && standing.share < 0.5)
    return "Windows moves buffers into system memory when the GPU's is short. Close other programs, and run again.";
  return is_pcie(e.metric) ? link_doubt(e, standing) : std::nullopt;
}

// A model's loss counts only as far as the result leaves room for it.
double to_win_back(const rules::Finding& finding, double share_of_explained) {
  if (finding.basis != Basis::model && finding.basis != Basis::typical) return finding.recoverable;
  return std::min(finding.recoverable, 1 - (1 - finding.recoverable) * share_of_explained);
}

bool is_worth_saying(const rules::Finding& finding, double share_of_explained) {
  if (finding.advice.empty()) return false;
  return finding.degraded || finding.inconclusive || finding.recoverable == 0 ||
         to_win_back(finding, share_of_explained) > worth_advice_above;
}

Standing standing_of(const Evidence& e, std::span<const rules::Finding> findings, const Step& remainder) {
  Standing standing{.explained = remainder.from,
                    .share = remainder.to / remainder.from,
                    .least = remainder.from * healthy_share(e, findings),
                    .most = physical_limit(e, findings)};
  if (e.work.counted_once) standing.most /= 2;
  if (e.work.code == Code::program) {
    standing.least = std::min(standing.least, typical(e.board, "mfu").value().lowest * peak(e.board, e.metric).value());
  }
  standing.too_high = remainder.to > standing.most;
  standing.too_low = remainder.to < standing.least;
  standing.too_good = e.reported && !standing.too_high && standing.share > (e.work.code == Code::program ? 1 : 2.5);
  if (e.timing && !e.footprint) {
    const double seconds = *amount_of(e.work, e.metric) / remainder.to;
    standing.paced_by_calls =
        seconds >= fastest_call_seconds && seconds <= slowest_call_seconds && standing.share < 0.4;
  }
  return standing;
}

// Flags that came without the clock that would size them.
bool unsized(const Evidence& e, const Standing& standing, std::initializer_list<Reason> reasons) {
  return e.reported && !e.clock_mhz && standing.share < 1 - limited_above &&
         std::ranges::any_of(reasons, [&](Reason reason) { return e.conditions.flagged(reason); });
}

Verdict verdict_for(const Evidence& e, std::span<const rules::Finding> findings, const Standing& standing,
                    bool excused) {
  if (standing.too_high && !excused) return Verdict::impossible;
  const bool low = standing.too_low && !excused;
  if (std::ranges::any_of(findings, &rules::Finding::degraded) ||
      (low && e.work.code == Code::tuned && !standing.paced_by_calls) ||
      unsized(e, standing, {Reason::hardware_slowdown}) || (e.reported && e.conditions.names_a_fault())) {
    return Verdict::suspect;
  }
  if (standing.too_good) return Verdict::unknown;
  // The code is the user's to change, and proves nothing against the board.
  const bool slow_code = low || (e.work.code == Code::own_kernel && standing.share < 0.75);
  if (slow_code || unsized(e, standing, {Reason::software_thermal, Reason::clock_setting}) ||
      std::ranges::any_of(findings,
                          [&](const auto& finding) { return to_win_back(finding, standing.share) > limited_above; })) {
    return Verdict::limited;
  }
  return excused || std::ranges::any_of(findings, &rules::Finding::inconclusive) ? Verdict::unknown : Verdict::healthy;
}

void advise_on_measured(const Evidence& e, const Standing& standing, bool excused, Ledger& ledger) {
  if (standing.too_high) ledger.candidates = excess_candidates(e);
  if (standing.too_low || needs_a_second_look(e, standing)) ledger.candidates = shortfall_candidates(e);
  if (e.experiments && e.experiments->cold) {
    const double seconds = *amount_of(e.work, e.metric) / (standing.explained * standing.share);
    if (const double lost = 1 - seconds / seconds_at_clock(e, *e.experiments->cold); lost > 0.05) {
      ledger.advice.push_back(
          fmt::format("The operands stayed in L2 here. In a real model, where weights come from memory: {:.0f}% "
                      "slower, as measured.",
                      100 * lost));
    }
  }
  // A slow board slows the experiments too, and without a control would pass for a slow kernel.
  if (e.by_experiment() && !e.experiments->control && e.timing->aligned > 1.6 * *e.timing->modelled && !excused) {
    ledger.advice.push_back(
        fmt::format("The model expects {} of this shape. `truepeak run {}` shows whether the board is at fault.",
                    format_seconds(*e.timing->modelled), e.benchmark));
  }
  if (ledger.verdict == Verdict::impossible) {
    ledger.advice.emplace_back(impossible_advice);
  } else if (standing.too_low && !excused) {
    ledger.advice.push_back(shortfall_advice(format_quantity(standing.least, e.metric)));
  }
}

}  // namespace

std::string shortfall_advice(std::string_view least) {
  return fmt::format(
      "Healthy devices give at least {} here. If a second run agrees, save it with --json for the vendor.", least);
}

void judge(const Evidence& e, std::span<const rules::Finding> findings, std::optional<double> got, Ledger& ledger) {
  Standing standing = standing_of(e, findings, ledger.steps.back());
  if (!got) standing.too_high = false;
  const auto excuse =
      standing.too_high || standing.too_low || needs_a_second_look(e, standing) ? doubt(e, standing) : std::nullopt;
  ledger.verdict = verdict_for(e, findings, standing, excuse.has_value());
  if (!got && ledger.verdict == Verdict::healthy) ledger.verdict = Verdict::unknown;

  if (e.reported) ledger.advice = summary_of(e, standing, got, ledger.verdict);
  for (const rules::Finding& finding : findings) {
    if (ledger.verdict != Verdict::impossible && (!standing.too_good || finding.degraded) &&
        is_worth_saying(finding, standing.share))
      ledger.advice.push_back(finding.advice);
  }
  if (e.reported) {
    if (got) ledger.candidates = guesses_for(e, standing, ledger.steps);
    std::ranges::move(next_steps(e, standing, ledger), std::back_inserter(ledger.advice));
  } else {
    advise_on_measured(e, standing, excuse.has_value(), ledger);
  }
  if (excuse) ledger.advice.push_back(*excuse);
}

}  // namespace truepeak::core
