// What healthy boards reach in work that is done this way, and whether this one reached it in a control experiment.

#include <algorithm>
#include "core/models/timing.hpp"

#include "core/rules/doubts.hpp"
#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

std::string ceiling_text(const Evidence& e, double percent) {
  if (is_pcie(e.metric)) return fmt::format("packet headers and the host leave {:.0f}% of the link's rate", percent);
  if (e.memory_bound() || e.footprint) return fmt::format("such work typically reaches {:.1f}% of that", percent);
  if (is_memory(e.metric)) return fmt::format("the memory's own overheads leave {:.1f}% of its peak", percent);
  if (is_sparse(e.metric) && ceiling_of(e).value().is_estimate())
    return fmt::format("such a kernel should reach about {:.0f}% of the peak per clock cycle", percent);
  const char* code = e.work.shape || e.by_library() ? "the library" : e.reported ? "a tuned kernel" : "this kernel";
  return fmt::format("{} typically reaches {:.1f}% of the peak per clock cycle{}", code, percent,
                     e.work.shape ? " on this shape" : "");
}

std::optional<Finding> practical_ceiling(const Evidence& e) {
  const auto ceiling = ceiling_of(e);
  // The typical rate of L2 is already what kernels reach.
  if (!ceiling || (is_memory(e.metric) && e.cached())) return std::nullopt;
  Finding finding{.cause = Cause::practical_ceiling, .kept = ceiling->usual, .basis = Basis::typical};
  if (const auto& time = e.timing) {
    finding.kept = time->with_extra_traffic_seconds.value_or(time->roofline_seconds) / time->ceiling_seconds;
    // A roof that was itself measured may leave nothing to take off.
    if (e.by_experiment() && time->ceiling_seconds == time->roofline_seconds) return std::nullopt;
  }
  finding.evidence = ceiling_text(e, 100 * finding.kept);
  return finding;
}

std::optional<Finding> conversion(const Evidence& e) {
  if (!e.work.converts_inputs || e.lacking) return std::nullopt;
  return typical_finding(Cause::precision, typical(e.board, "converting").value(),
                         "the matrices are in FP32, and the library converts them as it goes");
}

std::optional<Finding> slow_board(const Evidence& e) {
  const auto shortfall = control_shortfall(e);
  const auto healthy = ceiling_of(e);
  if (!shortfall || !healthy || !e.timing) return std::nullopt;
  Finding finding{.cause = Cause::hardware_slowdown,
                  .kept = e.timing->ceiling_seconds / e.timing->this_board_seconds,
                  .basis = Basis::experiment,
                  .evidence = fmt::format("a control multiply of {} reached {:.0f}% of the peak per clock cycle; "
                                          "healthy boards reach at least {:.0f}%",
                                          to_string(e.experiments.value().control.value().shape),
                                          100 * *shortfall * healthy->usual, 100 * healthy->healthy_from)};
  // The probe may have missed the other work, or sized it too small.
  if (e.may_be_shared()) {
    finding.cause = Cause::shared_device;
    finding.inconclusive = true;
    finding.advice = "Another process uses this device, and may be what slows it. Stop it and run again.";
  } else if (e.board.rates.is_unconfirmed(e.metric)) {
    finding.inconclusive = true;
    finding.advice = unconfirmed_doubt;
  } else {
    finding.degraded = true;
    finding.advice = fmt::format(
        "This board is slow even on a shape that suits it. `truepeak run {} {}` shows whether the library or the "
        "hardware is at fault.",
        e.benchmark, id_of(e.metric));
  }
  return finding;
}

std::optional<Finding> kernel_transfer(const Evidence& e) {
  if (!is_pcie(e.metric) || !e.work.by_kernel) return std::nullopt;
  return typical_finding(Cause::copy_path, typical(e.board, "pcie_by_kernel").value(),
                         "a kernel makes this transfer, in smaller packets than a copy engine");
}

std::optional<Finding> pageable(const Evidence& e) {
  if (!is_pcie(e.metric) || e.work.host_memory != HostMemory::pageable) return std::nullopt;
  const auto link_rate = signalling_rate(e.conditions.link.value_or(e.board.pcie.value_or(Link{})));
  if (!link_rate) return std::nullopt;
  const double pinned_rate = *link_rate * ceiling_of(e).value().usual;
  Finding finding = typical_finding(Cause::pageable, pageable_share(e.board, pinned_rate),
                                    "the driver first copies ordinary host memory into a buffer of its own");
  finding.recoverable = 1 - finding.kept;
  finding.advice = fmt::format("Pin the host memory (`cudaMallocHost`, or `pin_memory=True` in PyTorch): about {}.",
                               format_quantity(pinned_rate, e.metric));
  return finding;
}

}  // namespace

std::optional<Typical> ceiling_of(const Evidence& e) {
  const auto link = e.conditions.link ? e.conditions.link : e.board.pcie;
  return is_pcie(e.metric) && link ? typical_transfer(e.board, *link) : typical(e.board, e.benchmark);
}

// The driver copies through a pinned buffer of its own, so the slower of the host's copy and the link sets the pace,
// and they overlap only in part.
Typical pageable_share(const Board& board, double pinned_rate) {
  const Typical at_best{0.6, 0.4, 0.3};
  const Typical host = typical(board, "pageable").value().times(giga / pinned_rate);
  return {std::min(host.usual, at_best.usual), std::min(host.healthy_from, at_best.healthy_from),
          std::min(host.suspect_below, at_best.suspect_below), host.provenance, host.source};
}

double kept_by_pageable(const Evidence& e) { return kept_by(run_rules(e, {pageable})); }

std::vector<Finding> ceiling_stage(const Evidence& e) {
  return run_rules(e, {practical_ceiling, conversion, slow_board, kernel_transfer, pageable});
}

}  // namespace truepeak::core::rules
