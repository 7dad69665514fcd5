#include "core/rules/limits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/catalog/board_names.hpp"
#include "core/catalog/peaks.hpp"
#include "core/ledger/policy.hpp"
#include "core/models/multiply.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/host_advice.hpp"

namespace truepeak::core {
namespace {

// Shares of what the steps explain, for someone else's result. The model's error is larger in small work, and more so
// on the kernels that it was not fitted to: see docs/figures.md.
constexpr Edges large_work{0.93, 0.73};
constexpr Edges work_of_unknown_size{0.89, 0.73};
constexpr Edges small_work{0.78, 0.7};
constexpr Edges small_work_on_coarse_tiles{0.74, 0.64};
// Work is large if its arithmetic takes this share of its time.
constexpr double large_from = 0.65;
// On an H100, clpeak reads 90% of what truepeak's kernel does, and on an H200 BabelStream copies 92%.
constexpr Edges other_memory_tools{0.88, 0.72};
// Of a library's multiply, where nothing says whether the figure is one.
constexpr Edges may_be_a_library{0.88, 0.75};
// For work that the catalog has no range for.
constexpr Edges without_a_range{0.85, 0.75};
// Outside data centres, a board may pass its rated clock by this much. One that usually runs above the second figure
// may pass that clock by as much.
constexpr double most_above_the_rating = 1.25;
constexpr double underrated_above = 1.15;
// H100 boards differ by 3% under their power cap, and a board's short runs are up to 14% faster than its long ones.
constexpr Edges between_twins{0.92, 0.83};
// Laptops with one GPU differ by their makers' power limits.
constexpr Edges between_laptops{0.9, 0.7};
// Transfers also depend on the host: one H100 gave from 38 to 49 GB/s within minutes.
constexpr Edges between_transfers{0.85, 0.7};

double kept_of(std::span<const Finding> findings, Cause cause) {
  const auto found = std::ranges::find(findings, cause, &Finding::cause);
  return found == findings.end() ? 1 : found->kept;
}

double highest_clock_mhz(const Evidence& e) {
  // Small workstation boards have a low rating, which they pass by a quarter as a rule.
  const double usual = typical(e.board, "light_clock").value_or(Typical{}).usual;
  const double share =
      e.board.segment == Segment::data_centre ? 1 : most_above_the_rating * (usual > underrated_above ? usual : 1);
  // A newer power mode raises a Jetson to the clock of its faster twin.
  double boost_mhz = e.board.boost_mhz;
  if (is_jetson(e.board)) {
    for (const Board* twin : similarly_named(e.board)) {
      if (twin->sms == e.board.sms) boost_mhz = std::max(boost_mhz, twin->boost_mhz);
    }
  }
  return std::max({boost_mhz * share, e.settings.max_clock_mhz.value_or(0), e.clock_mhz.value_or(0)});
}

double arithmetic_limit(const Evidence& e) {
  double rate = e.board.rates.of(e.metric).value();
  if (e.by_library() && e.metric == Metric::tensor_fp8) rate = e.board.rates.block_scaled_fp8.value_or(rate);
  return e.board.sms * rate * highest_clock_mhz(e) * mega;
}

double memory_limit(const Evidence& e, std::span<const Finding> findings) {
  const double bandwidth =
      peak(e.board, Metric::memory_read).value() * std::max(1.0, kept_of(findings, Cause::memory_clock));
  const double missed = 1 - e.board.l2_mb.value_or(0) * mebibyte / traffic_of(e.work, e.metric).value_or(HUGE_VAL);
  const double from_l2 = std::max(bandwidth, e.board.sms * most_l2_bytes_a_cycle * highest_clock_mhz(e) * mega);
  // At best, a cache's worth of the bytes never reaches the memory.
  return missed > 0 ? std::min(from_l2, bandwidth / missed) : from_l2;
}

Edges lower_of(Edges one, Edges other) {
  return {std::min(one.healthy_from, other.healthy_from), std::min(one.suspect_below, other.suspect_below)};
}

// Independent doubts add up as errors do.
double combined(double share, double other) {
  return std::exp(-std::hypot(std::log(std::min(share, 1.0)), std::log(std::min(other, 1.0))));
}

Edges modelled_edges(const Evidence& e) {
  if (is_pcie(e.metric)) {
    const Edges link = rules::ceiling_of(e).value().relative_edges();
    return {link.healthy_from, std::min(link.suspect_below, other_memory_tools.suspect_below)};
  }
  if (!is_compute(e.metric) || e.limited_by_memory()) {
    const Typical range = is_compute(e.metric) ? typical(e.board, "memory.copy").value() : rules::ceiling_of(e).value();
    const Edges edges = lower_of(other_memory_tools, range.relative_edges());
    // A kernel that also computes, or whose tiles are the library's, streams less evenly than a copy.
    return is_compute(e.metric) ? lower_of(edges, small_work) : edges;
  }
  Edges model = work_of_unknown_size;
  if (e.timing) model = has_fine_tiles(e.board, e.metric) ? small_work : small_work_on_coarse_tiles;
  if (e.timing && e.timing->arithmetic_seconds > large_from * e.timing->total_seconds) model = large_work;
  const Typical ceiling = rules::ceiling_of(e).value();
  const Edges edges{combined(model.healthy_from, ceiling.relative_edges().healthy_from), model.suspect_below};
  if (e.by_library()) return edges;
  // A bare "fp32" may be a library's multiply, which reaches less than a loop of multiply-adds.
  return lower_of(edges, may_be_a_library.times(typical(e.board, multiply_id(e.metric)).value().usual / ceiling.usual));
}

double rate_limit(const Evidence& e, std::span<const Finding> findings) {
  constexpr double timing_error = 1 + policy::timing_error;
  if (is_memory(e.metric)) return memory_limit(e, findings) * (e.reported ? 1 : timing_error);
  if (is_pcie(e.metric)) {
    const double link = e.conditions.link ? kept_of(findings, Cause::link) : 1;
    return peak(e.board, e.metric).value() * (e.reported ? link : std::max(1.0, link)) * timing_error;
  }
  double limit = arithmetic_limit(e);
  const auto amount = amount_of(e.work, e.metric);
  const auto bytes = traffic_of(e.work, e.metric);
  if (amount && bytes && e.timing && e.timing->traffic_seconds > 0)
    limit = std::min(limit, memory_limit(e, findings) * *amount / *bytes);
  return limit * timing_error;
}

}  // namespace

double physical_limit(const Evidence& e, std::span<const Finding> findings) {
  constexpr double shortest_run_seconds = 0.5e-6;
  return std::min(rate_limit(e, findings), amount_of(e.work, e.metric).value_or(HUGE_VAL) / shortest_run_seconds);
}

Edges measured_edges(const Evidence& e, const Typical& range) {
  const bool takes_turns = e.takes_turns() && !is_pcie(e.metric);
  return range.relative_edges().times(takes_turns ? std::max(e.time_share.value(), policy::most_beyond_the_probe) : 1);
}

Edges healthy_edges(const Evidence& e, std::span<const Finding> findings) {
  if (!e.reported) {
    const auto ceiling = rules::ceiling_of(e);
    if (!ceiling) return without_a_range;
    const Edges edges = measured_edges(e, *ceiling);
    // The catalog's range is for the check-up's own shape. Any other also has the error of its model.
    if (!e.work.shape) return edges;
    // The steps leave out how good the library's kernel is on this shape, which the runs at other depths show.
    const double by_other_depths = e.timing ? e.timing->total_seconds / e.timing->call_seconds() : 1;
    return lower_of(edges, {small_work.healthy_from, 1})
        .times(std::max(by_other_depths, 1 / policy::poorest_library_kernel));
  }
  Edges edges = modelled_edges(e);
  for (const Finding& finding : findings) {
    if (!finding.edges) continue;
    edges = {combined(edges.healthy_from, finding.edges->healthy_from / finding.kept),
             combined(edges.suspect_below, finding.edges->suspect_below / finding.kept)};
  }
  if (!e.clock_mhz || !clock_is_doubtful(e)) return edges;
  const Edges clock = usual_clock(e).edges.times(1 / *e.clock_mhz);
  return {edges.healthy_from * clock.healthy_from, edges.suspect_below * clock.suspect_below};
}

Edges edges_against_before(const Evidence& e) {
  if (is_pcie(e.metric)) return between_transfers;
  return e.in_laptop() ? between_laptops : between_twins;
}

bool has_possible_before(const Evidence& e, const Account& account) {
  return e.before && *e.before <= account.physical_limit;
}

void hold_to_before(const Evidence& e, double usual, Account& account) {
  const double before = e.before.value();
  if (!has_possible_before(e, account)) {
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
       .evidence = fmt::format("the same code gave {} before", account.unit == Unit::tokens_per_second
                                                                   ? format_tokens(before)
                                                                   : format_quantity(before, e.metric))});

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
