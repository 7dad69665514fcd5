#include "core/subjects/kernel/kernel_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/ledger/policy.hpp"
#include "core/rules/limits.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {
namespace {

// On an H100, the library's multiplies keep the SMs' busiest unit 93% busy, and a copy the memory 91%.
constexpr double tuned_share = 0.92;
// Shares of that. Below the first there is something to look for, and below the second much to gain.
constexpr double worth_a_look_below = 0.85;
constexpr double healthy_from = 0.75;
// Nsight Compute takes its counters in several passes, which can differ by this much.
constexpr double highest_share = 1.03;
constexpr double sms_all_used_above = 0.98;
// The caches are the limit if they are this busy, and clearly busier than the SMs and the memory.
constexpr double caches_busy_above = 0.5;
constexpr double clearly_busier = 0.05;
// Shares of an SM's warps.
constexpr double few_warps_below = 0.25;
constexpr double held_by_resources_below = 0.3;
constexpr double tensor_cores_idle_below = 0.02;
constexpr double short_kernel_seconds = 10e-6;

// The cycles in which SMs had no block at all, by a counter of its own.
std::optional<Finding> idle_sms(const KernelProfile& kernel, const Board& board) {
  std::optional<double> kept = kernel.active_share;
  if (!kept && kernel.blocks && *kernel.blocks < board.sms) kept = *kernel.blocks / board.sms;
  if (!kept || *kept > sms_all_used_above || *kept <= 0) return std::nullopt;
  const bool brief = kernel.seconds.value_or(1) < short_kernel_seconds;
  std::string evidence = fmt::format("the SMs had work for {}% of the time", format_number(100 * *kept));
  if (brief) {
    evidence += fmt::format(", in a kernel of {}", format_seconds(*kernel.seconds));
  } else if (kernel.blocks) {
    evidence +=
        fmt::format("; {:.0f} blocks{}", *kernel.blocks, board.sms > 0 ? fmt::format(" on {} SMs", board.sms) : "");
  }
  return Finding{.cause = brief ? Cause::launch_overhead : Cause::quantization,
                 .kept = *kept,
                 .evidence = evidence,
                 .recoverable = 1 - *kept,
                 .advice = fmt::format("{}: {}.",
                                       brief ? "Do more in each launch, by batching or fusing"
                                             : "Use more and smaller blocks, or a multiple of the SMs",
                                       rules::gain_text(*kept)),
                 // Most of the SMs are enough to keep the memory busy.
                 .may_be_hidden = true};
}

std::vector<Candidate> kernel_candidates(const KernelProfile& kernel, double reached) {
  std::vector<Candidate> found;
  // CUTLASS names the elements that a kernel loads at once.
  if (kernel.name.find("tensorop") != std::string::npos &&
      (kernel.name.find("align1") != std::string::npos || kernel.name.find("align2") != std::string::npos) &&
      kernel.name.find("align16") == std::string::npos) {
    found.push_back(
        {Cause::alignment, "its name marks the library's fallback for misaligned rows; pad n and k to multiples of 8"});
  }
  std::string check;
  if (kernel.memory_share.value_or(0) > std::max(caches_busy_above, reached + clearly_busier)) {
    check = fmt::format(
        "the caches are the busiest part, {} at {:.0f}%; coalesce the accesses, and reuse data in registers",
        kernel.l2_share.value_or(0) > *kernel.memory_share - clearly_busier ? "L2" : "L1", 100 * *kernel.memory_share);
  } else if (std::fmod(kernel.block_threads.value_or(0), 32) != 0) {
    check = fmt::format("blocks of {:.0f} threads leave a part of a warp idle; use a multiple of 32",
                        *kernel.block_threads);
  } else if (kernel.achieved_occupancy.value_or(1) < few_warps_below) {
    check = fmt::format(
        "no part is busy, and only {:.0f}% of the warps that could hide latency are there; use {}, or more independent "
        "loads in each thread",
        100 * *kernel.achieved_occupancy,
        kernel.possible_occupancy.value_or(1) < held_by_resources_below ? "fewer registers and less shared memory"
                                                                        : "more threads");
  } else {
    check = "no part is busy, so the warps wait; `ncu --section WarpStateStats` says for what";
  }
  found.push_back({Cause::slow_kernel, check});
  return found;
}

Remarks remarks_on_kernel(const KernelProfile& kernel, const Board& board, const Standing& standing, Verdict verdict) {
  if (verdict == Verdict::impossible)
    return {.opening = {"No unit can be busy for more than all of the time, so the profile is wrong. Take it again."}};
  const bool by_memory = kernel.dram_share > kernel.compute_share;
  const char* bound = by_memory ? ": it is memory-bound, and only moving fewer bytes will speed it up"
                                : ": it is compute-bound, and only fewer or cheaper instructions will speed it up";
  Remarks remarks{.opening = {fmt::format(
                      "It uses {:.0f}% of the SMs' peak{}{}.", 100 * *kernel.compute_share,
                      kernel.dram_share ? fmt::format(" and {:.0f}% of the memory's", 100 * *kernel.dram_share) : "",
                      verdict == Verdict::healthy && kernel.dram_share ? bound : "")}};
  if (by_memory && verdict == Verdict::healthy)
    remarks.candidates.push_back(
        {Cause::memory_bound, "see whether fusing it with its neighbours saves a pass over the data"});
  if (standing.share < worth_a_look_below)
    std::ranges::move(kernel_candidates(kernel, *standing.got), std::back_inserter(remarks.candidates));
  const bool multiplies = kernel.name.find("gemm") != std::string::npos;
  if (!by_memory && multiplies && kernel.tensor_share.value_or(1) < tensor_cores_idle_below &&
      board.rates.dense.contains(Metric::tensor_fp16)) {
    remarks.candidates.push_back(
        {Cause::precision, "this multiply leaves the tensor cores idle; see whether TF32 or a 16-bit format would do"});
  }
  return remarks;
}

// Nothing unless the file shows enough to tell.
std::optional<double> share_reached(const KernelProfile& kernel) {
  if (!kernel.compute_share) return std::nullopt;
  const double busiest =
      std::max({*kernel.compute_share, kernel.memory_share.value_or(0), kernel.dram_share.value_or(0),
                kernel.l2_share.value_or(0), kernel.tensor_share.value_or(0)});
  if (busiest > highest_share) return busiest;
  // The busiest part of the memory system bounds the DRAM's share.
  const bool dram_is_known = kernel.dram_share || (kernel.memory_share && kernel.memory_share <= kernel.compute_share);
  const double reached = std::max(*kernel.compute_share, kernel.dram_share.value_or(0));
  return dram_is_known && reached > 0 ? std::optional(reached) : std::nullopt;
}

}  // namespace

Ledger kernel_ledger(const KernelProfile& kernel, const Board& board) {
  Account account{.unit = Unit::share,
                  .decider = Decider{"ncu --set basic", "on the program, and give its output to --from"}};
  const auto reached = share_reached(kernel);
  if (!reached) {
    account.concerns = {{Verdict::unknown, "The file lacks this kernel's SM and DRAM throughput."}};
    return build_ledger(account, std::nullopt);
  }
  account.start = 1;
  if (auto idle = idle_sms(kernel, board)) account.findings.push_back(*std::move(idle));
  account.findings.push_back({.cause = Cause::practical_ceiling,
                              .kept = tuned_share,
                              .basis = Basis::typical,
                              .evidence = "what tuned kernels reach of the unit that limits them"});
  account.edges.healthy_from = account.limited_below = healthy_from;
  account.physical_limit = highest_share;
  account.remarks = [&](const Standing& standing, const Ledger& ledger) {
    return remarks_on_kernel(kernel, board, standing, ledger.verdict);
  };
  return build_ledger(account, reached);
}

}  // namespace truepeak::core
