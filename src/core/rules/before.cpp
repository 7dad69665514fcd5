#include "core/rules/before.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/rules/healthy_clocks.hpp"

namespace truepeak::core {

namespace {

// H100 boards differ by 3% under their power cap, and a board's short runs are up to 14% faster than its long ones.
constexpr Edges between_twins{0.92, 0.83};
// Laptops with one GPU differ by their makers' power limits.
constexpr Edges between_laptops{0.9, 0.7};
// Transfers also depend on the host: one H100 gave from 38 to 49 GB/s within minutes.
constexpr Edges between_transfers{0.85, 0.7};

}  // namespace

Edges edges_against_before(const Evidence& e) {
  if (is_pcie(e.metric)) return between_transfers;
  return e.in_laptop() ? between_laptops : between_twins;
}

void hold_to_before(const Evidence& e, double usual, Account& account) {
  const double before = e.before.value();
  if (before > account.physical_limit) {
    account.concerns.push_back(
        {Verdict::healthy, "The figure of --before is more than this board can give, so it was left out."});
    return;
  }
  // A state that is better than the usual one may have been so before too.
  const double explained = account.start.value() * kept_by(account.findings);
  const double kept = before / std::max(usual, explained);
  account.findings.push_back(
      {.cause = Cause::reference,
       .kept = kept,
       .basis = Basis::reported,
       .evidence = fmt::format("the same code gave {} before", format_quantity(before, e.metric))});

  // The range of healthy boards stays where it was. But what was as slow before is no news of a fault.
  const Edges against = edges_against_before(e);
  const double whole_fall = before / (explained * kept);
  const double usual_healthy_from = account.edges.healthy_from / kept;
  const bool users_to_change = e.work.code != Code::tuned || e.work.host_memory == HostMemory::pageable;
  account.limited_below = users_to_change ? std::min(account.limited_below / kept, usual_healthy_from) : 0;
  account.edges = {std::max(usual_healthy_from, against.healthy_from * whole_fall),
                   against.suspect_below * (rules::has_unexcused_clock(e, account.findings) ? whole_fall : 1)};
  account.too_good_above = std::max(account.too_good_above / kept, account.too_good_above);
}

}  // namespace truepeak::core
