#include <fmt/core.h>

#include <algorithm>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

// The driver copies through a pinned buffer of its own, so the slower of the host's copy and the link sets the pace,
// and they overlap only in part.
Typical pageable_share(const Board& board, double pinned_rate) {
  const Typical at_best{0.6, 0.4, 0.3};
  const Typical host = typical(board, "pageable").value().times(giga / pinned_rate);
  return {std::min(host.usual, at_best.usual), std::min(host.healthy_from, at_best.healthy_from),
          std::min(host.suspect_below, at_best.suspect_below), host.provenance, host.source};
}

std::optional<Finding> pageable(const Evidence& e) {
  if (!is_pcie(e.metric) || e.work.host_memory != HostMemory::pageable) return std::nullopt;
  const Link link = e.conditions.link.value_or(e.board.pcie.value());
  const double pinned_rate = signalling_rate(link).value() * ceiling_of(e)->usual;
  const Typical share = pageable_share(e.board, pinned_rate);
  return Finding{
      .cause = Cause::pageable,
      .kept = share.usual,
      .basis = Basis::typical,
      .evidence = "the driver stages ordinary host memory through a buffer of its own",
      .recoverable = 1 - share.usual,
      .advice = fmt::format("Pin the host memory (`cudaMallocHost`, or `pin_memory=True` in PyTorch): about {}.",
                            format_quantity(pinned_rate, e.metric)),
      .edges = share.edges()};
}

}  // namespace truepeak::core::rules
