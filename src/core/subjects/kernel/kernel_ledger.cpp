#include "core/subjects/kernel/kernel_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/rules/limits.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {
namespace {

// On an H100, the library's multiplies keep the SMs' busiest unit 93% busy, and a copy the memory 91%.
constexpr double tuned_share = 0.92;
// Shares of that. Below the first there is something to look for, and below the second much to gain.
constexpr double worth_checking_below = 0.85;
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
constexpr double warp_threads = 32;
constexpr double short_kernel_seconds = 10e-6;

// The cycles in which SMs had no block at all, by a counter of its own.
std::optional<Finding> idle_sms(const KernelProfile& kernel, const Board& board) {
  std::optional<double> kept = kernel.active_share;
  if (!kept && kernel.blocks && *kernel.blocks < board.sms) kept = *kernel.blocks / board.sms;
  if (!kept || *kept > sms_all_used_above || *kept <= 0) return std::nullopt;
  const double seconds = kernel.seconds.value_or(HUGE_VAL);
  const bool brief = seconds < short_kernel_seconds;
  std::string evidence = fmt::format("the SMs had work for {}% of the time", format_number(100 * *kept));
  if (brief) {
    evidence += fmt::format(", in a kernel of {}", format_seconds(seconds));
  } else if (kernel.blocks) {
    evidence +=
        fmt::format("; {:.0f} blocks{}", *kernel.blocks, board.sms > 0 ? fmt::format(" on {} SMs", board.sms) : "");
  }
  Finding finding{.cause = brief ? Cause::launch_overhead : Cause::quantization, .kept = *kept, .evidence = evidence};
  finding.may_be_hidden = true;  // most of the SMs are enough to keep the memory busy
  rules::offer_remedy(finding,
                      brief ? "Do more work in each launch, by batching or by fusing kernels"
                            : "Launch more and smaller blocks, or a multiple of the number of SMs",
                      *kept);
  return finding;
}

// CUTLASS names the elements that a kernel loads at once.
bool is_for_misaligned_rows(const KernelProfile& kernel) {
  const auto has = [&](const char* word) { return kernel.name.find(word) != std::string::npos; };
  return has("tensorop") && (has("align1") || has("align2")) && !has("align16");
}

std::string slow_kernel_check(const KernelProfile& kernel, double reached) {
  if (const double caches = kernel.memory_share.value_or(0);
      caches > std::max(caches_busy_above, reached + clearly_busier)) {
    return fmt::format(
        "the caches are the busiest unit ({} at {:.0f}%); let adjacent threads read adjacent addresses, and keep "
        "reused data in registers",
        kernel.l2_share.value_or(0) > caches - clearly_busier ? "L2" : "L1", 100 * caches);
  }
  if (const double threads = kernel.block_threads.value_or(0); std::fmod(threads, warp_threads) != 0)
    return fmt::format("blocks of {:.0f} threads leave a part of a warp idle; use a multiple of 32", threads);
  const double occupancy = kernel.achieved_occupancy.value_or(1);
  if (occupancy >= few_warps_below)
    return "no unit is busy, so the warps are waiting; `ncu --section WarpStateStats` says for what";
  return fmt::format(
      "no unit is busy, and an occupancy of {:.0f}% leaves the SMs idle while they wait for memory; use {}, or more "
      "independent loads in "
      "each thread",
      100 * occupancy,
      kernel.possible_occupancy.value_or(1) < held_by_resources_below ? "fewer registers and less shared memory"
                                                                      : "more threads");
}

Remarks remarks_on_kernel(const KernelProfile& kernel, const Board& board, const Standing& standing,
                          const Ledger& ledger) {
  if (ledger.verdict == Verdict::impossible)
    return {.opening = {"The profile shows a unit busy for more than all of the time, so it is wrong. Take it again."}};
  const bool by_memory = kernel.dram_share > kernel.compute_share;
  const char* bound = by_memory ? " It is memory-bound, so only moving fewer bytes will speed it up."
                                : " It is compute-bound, so only fewer or cheaper instructions will speed it up.";
  Remarks remarks{
      .opening = {fmt::format(
          "The kernel uses {:.0f}% of the SMs' peak{}.{}", 100 * kernel.compute_share.value(),
          kernel.dram_share ? fmt::format(" and {:.0f}% of the peak memory bandwidth", 100 * *kernel.dram_share) : "",
          ledger.verdict == Verdict::healthy && kernel.dram_share ? bound : "")}};
  auto& guesses = remarks.candidates;
  if (by_memory && ledger.verdict == Verdict::healthy)
    guesses.push_back({Cause::memory_bound, "fusing it with the kernel before or after may save a pass over the data"});
  if (standing.share < worth_checking_below) {
    if (is_for_misaligned_rows(kernel))
      guesses.push_back(
          {Cause::alignment, "its name shows a kernel for misaligned rows; pad n and k to multiples of 8"});
    guesses.push_back({Cause::slow_kernel, slow_kernel_check(kernel, standing.got.value())});
  }
  const bool multiplies = kernel.name.find("gemm") != std::string::npos;
  if (!by_memory && multiplies && kernel.tensor_share.value_or(1) < tensor_cores_idle_below &&
      board.rates.dense.contains(Metric::tensor_fp16))
    guesses.push_back({Cause::precision, "this multiply leaves the tensor cores idle; try TF32 or a 16-bit format"});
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
  const Decider decider{"ncu --set basic", "on the program, and give its output to --from"};
  const auto reached = share_reached(kernel);
  if (!reached)
    return ledger_without_peak(Unit::share, "The file lacks this kernel's SM and DRAM throughput.", decider);
  Account account{.unit = Unit::share,
                  .start = 1,
                  .edges = {.healthy_from = healthy_from},
                  .limited_below = healthy_from,
                  .physical_limit = highest_share,
                  .decider = decider,
                  .remarks = std::bind_front(remarks_on_kernel, kernel, board)};
  if (auto idle = idle_sms(kernel, board)) account.findings.push_back(*std::move(idle));
  account.findings.push_back({.cause = Cause::practical_ceiling,
                              .kept = tuned_share,
                              .basis = Basis::typical,
                              .evidence = "even tuned kernels do not keep their busiest unit fully busy"});
  return build_ledger(account, reached);
}

}  // namespace truepeak::core
