#include "core/subjects/benchmark/accounting.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/advice/remarks.hpp"
#include "core/catalog/peaks.hpp"
#include "core/models/timing.hpp"
#include "core/models/usual_clock.hpp"
#include "core/rules/doubts.hpp"
#include "core/rules/faults.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/limits.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {
namespace {

// Shares of what the steps explain. Beyond the first, the timing or the facts given are more likely wrong than right.
constexpr double too_good_above = 2.5;
constexpr double well_tuned_share = 0.85;
// In multiplies this short, the library's first pick of a kernel has given 49% of the model on a good H100.
constexpr double short_multiply_seconds = 100e-6;
constexpr double worst_first_pick = 0.45;
// A home-made kernel within a quarter of a tuned one has little left to gain.
constexpr double own_kernel_healthy_from = 0.75;

// The same work on a board of which nothing is known but its model.
Evidence in_default_state(const Evidence& e) {
  return {.board = e.board,
          .benchmark = e.benchmark,
          .metric = e.metric,
          .sustained = true,
          .ecc = e.ecc,
          .reported = true,
          .may_be_a_burst = e.may_be_a_burst,
          .lacking = e.lacking,
          .work = e.work};
}

// Sets how far below the steps a result may lie, and who is to blame beyond that.
void set_range(const Evidence& e, Account& account) {
  const double explained = account.start.value() * kept_by(account.findings);
  account.edges = healthy_edges(e, account.findings);
  account.physical_limit = physical_limit(e, account.findings) / (e.work.counted_once ? 2 : 1);
  // Where libraries reach little of the peak, a better kernel has that much more room.
  const double room = std::max(1.0, well_tuned_share / rules::ceiling_of(e).value_or(Typical{}).usual);
  if (e.reported) account.too_good_above = e.work.code == Code::program ? 1 : too_good_above * room;

  // A low clock that has no reason excuses nothing.
  if (e.reported && rules::has_unexcused_clock(e, account.findings))
    account.edges.suspect_below = std::min(1.0, healthy_range(in_default_state(e)).suspect_below / explained);
  account.edges.healthy_from = std::max(account.edges.healthy_from, account.edges.suspect_below);

  // The user's own code is theirs to change, and proves nothing against the board.
  if (e.work.code != Code::tuned) {
    const double least_mfu = typical_mfu(e.board, e.metric).suspect_below * peak(e.board, e.metric).value() / explained;
    account.limited_below =
        e.work.may_be_a_program() ? std::min(account.edges.suspect_below, least_mfu) : own_kernel_healthy_from;
    account.edges = {account.limited_below, 0};
  } else if (e.work.host_memory == HostMemory::pageable) {
    // Fresh pages are slower without limit.
    account.limited_below = account.edges.healthy_from;
    account.edges.suspect_below = 0;
  } else if (e.reported && e.timing) {
    account.limited_below = account.edges.suspect_below;
    const double paced_by_calls = amount_of(e.work, e.metric).value() / slowest_call_seconds / explained;
    const bool may_be_badly_picked = e.work.shape && e.timing->total_seconds < short_multiply_seconds;
    account.edges.suspect_below =
        std::min({account.edges.suspect_below, paced_by_calls, may_be_badly_picked ? worst_first_pick : 1});
  }
}

// Data that does not fit has moved to the host, where a driver allows that at all.
void allow_for_spilling(const Evidence& e, Account& account) {
  const auto bytes = resident_bytes(e.work, e.metric);
  if (!e.reported || !bytes || !e.board.memory_gb || fits(e.board, bytes)) return;
  const std::string why = fmt::format("The data ({}) does not fit into this board's {:g} GB of memory.",
                                      format_bytes(*bytes), *e.board.memory_gb);
  account.concerns.push_back({Verdict::limited, why, Candidate{Cause::spilled_memory, "time it with data that fits"}});
  account.doubts.push_back({why});
}

Decider decider_for(const Evidence& e) {
  if (!e.reported) {
    const std::string id = e.footprint || e.work.shape ? "" : fmt::format(" run {} --duration 10", e.benchmark);
    return {"truepeak" + id, "while nothing else uses the machine"};
  }
  // Not every board has a sparse kernel.
  const std::string ids = is_sparse(e.metric) ? "sparse " + multiply_id(e.metric) : e.benchmark;
  if (can_be_measured(e.board)) return {"truepeak run " + ids, "on that machine"};
  return {"nvidia-smi -q", "while the work runs, and give its output to --from"};
}

}  // namespace

Evidence with_timing(Evidence e) {
  const auto time_at = [&](double clock_mhz) {
    return timing_of(e.board, e.metric, e.work, clock_mhz, rules::ceiling_of(e).value_or(Typical{}).usual);
  };
  e.timing = time_at(e.clock_mhz.value_or(rated_clock_mhz(e.board, e.metric)));
  if (e.footprint) e.timing = timing_of_workload(e, rules::ceiling_of(e).value().usual);
  if (e.experiments) e.timing = timing_by_experiment(e, rules::kept_by_board(e));
  if (!e.reported || !is_compute(e.metric) || e.clock_mhz || e.limited_by_memory()) return e;
  // The clock depends on how busy the work keeps the board, and the timing on the clock.
  e.assumed_clock = usual_clock(e);
  e.timing = time_at(e.assumed_clock->on_this_data);
  return e;
}

Typical healthy_range(Evidence evidence) {
  const Evidence e = with_timing(std::move(evidence));
  const auto findings = rules::findings_of(e);
  const Edges edges = healthy_edges(e, findings);
  const Typical ceiling = rules::ceiling_of(e).value();
  const Typical shares{1, edges.healthy_from, edges.suspect_below, ceiling.provenance, ceiling.source};
  return shares.times(peak(e.board, rules::rated_metric(e)).value() * kept_by(findings));
}

Account account_of(Evidence evidence) {
  Account account{.unit = unit_of(evidence.metric), .basis = evidence.basis()};
  if (!peak(evidence.board, evidence.metric)) {
    account.concerns = hardware_concerns(evidence, {});
    account.concerns.push_back(
        {Verdict::unknown, "No peak is known for this work on this device, so the result cannot be judged."});
    if (evidence.reported && evidence.board.name.empty())
      account.decider = {"nvidia-smi -L", "on that machine, and give the name that it prints to --gpu"};
    return account;
  }

  const Evidence e = with_timing(std::move(evidence));
  const Metric rated = rules::rated_metric(e);
  const double rated_peak = peak(e.board, rated).value();
  account.start = rated_peak;
  account.findings = rules::findings_of(e);
  account.concerns = hardware_concerns(e, account.findings);
  account.decider = decider_for(e);
  set_range(e, account);
  add_doubts(e, account);
  allow_for_spilling(e, account);
  if (e.before) hold_to_before(e, healthy_range(in_default_state(e)).usual, account);
  if (e.expected) {
    const auto to_peak = rules::steps_to_peak(e.board, rated, *e.expected);
    // Where the expected figure is the peak, the first step takes up its rounding.
    if (to_peak.empty() && !account.findings.empty()) account.findings.front().kept *= rated_peak / *e.expected;
    account.findings.insert(account.findings.begin(), to_peak.begin(), to_peak.end());
    account.start = e.expected;
  }
  account.remarks = [e](const Standing& standing, const Ledger& ledger) {
    return e.reported ? remarks_on_reported(e, standing, ledger) : remarks_on_measured(e, standing, ledger);
  };
  return account;
}

Ledger account_for(Evidence evidence, std::optional<double> got) {
  return build_ledger(account_of(std::move(evidence)), got);
}

}  // namespace truepeak::core
