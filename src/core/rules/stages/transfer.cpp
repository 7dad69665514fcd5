// How a transfer between the host and the GPU is made.

#include <algorithm>

#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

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

// The driver copies through a pinned buffer of its own, so the slower of the host's copy and the link sets the pace,
// and they overlap only in part.
Typical pageable_share(const Board& board, double pinned_rate) {
  const Typical at_best{0.6, 0.4, 0.3};
  const Typical host = typical(board, "pageable").value().times(giga / pinned_rate);
  return {std::min(host.usual, at_best.usual), std::min(host.healthy_from, at_best.healthy_from),
          std::min(host.suspect_below, at_best.suspect_below), host.provenance, host.source};
}

double kept_by_pageable(const Evidence& e) { return kept_by(run_rules(e, {pageable})); }

std::vector<Finding> transfer_stage(const Evidence& e) { return run_rules(e, {kernel_transfer, pageable}); }

}  // namespace truepeak::core::rules
