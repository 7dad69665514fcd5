// Why a result may be higher than its steps explain.

#include <fmt/core.h>

#include <climits>

#include "core/advice/guesses.hpp"
#include "core/catalog/peaks.hpp"

namespace truepeak::core {
namespace {

// Multiples of what the steps explain.
constexpr double least_gain_from_cache = 1.3;
constexpr double most_gain_from_cache = 8;
constexpr double least_gain_from_format = 1.4;
constexpr double least_gain_from_block_scaling = 1.2;
constexpr double gains_from_sparsity[] = {1.7, 2};  // of a library, and of a tuned kernel
// Shares of the memory's limit between which it may be overclocked.
constexpr double overclocked_above = 0.97;
constexpr double highest_overclock = 1.25;
// The L2 cache does not help data of this many times its size.
constexpr double beyond_the_cache_from = 8;

void guess_mismeasurement(const Evidence& e, const Standing& standing, Guesses& guesses) {
  guesses.add(Cause::no_sync, standing.share > 3 ? common + 3 : possible + 2,
              "the timer may have stopped before the GPU finished; synchronise first, or use CUDA events");
  guesses.add_if_near(2 * standing.explained, is_pcie(e.metric) ? Cause::units : Cause::op_counting, common + 2,
                      is_pcie(e.metric) ? "the figure may be the sum of both directions"
                                        : "the result is about twice the usual; see whether the work is counted twice");
  guesses.add(Cause::op_counting, possible + 4,
              is_compute(e.metric) ? "see whether the operations counted were all really done"
                                   : "see whether the bytes counted were all really moved");
  if (!is_compute(e.metric))
    guesses.add_if_near(CHAR_BIT * standing.explained, Cause::units, common, "the figure may be in bits, not bytes");
  if (!is_pcie(e.metric)) guess_other_boards(e, standing.explained, guesses);
}

void guess_fast_memory(const Evidence& e, const Standing& standing, Guesses& guesses) {
  if (!e.conditions.memory_clock_mhz && guesses.got() < highest_overclock * standing.most &&
      (standing.too_high || guesses.got() > overclocked_above * peak(e.board, Metric::memory_read).value())) {
    guesses.add(Cause::memory_clock, e.board.segment == Segment::data_centre ? uncommon : very_common,
                "the memory may be overclocked; give --memory-clock");
  }
  if (traffic_of(e.work, e.metric).value_or(0) < beyond_the_cache_from * e.board.l2_mb.value_or(0) * mebibyte) {
    const bool fits = standing.share > least_gain_from_cache && standing.share < most_gain_from_cache;
    guesses.add(Cause::cache_resident, fits ? very_likely + 4 : common + 4,
                "some of the data may come from the L2 cache; use buffers of several times its size");
  }
  if (standing.too_high && e.work.data != Data::random)
    guesses.add(Cause::data_pattern, uncommon + 2, "the GPU can compress constant data; use random values");
}

void guess_fast_arithmetic(const Evidence& e, const Standing& standing, Guesses& guesses) {
  if (standing.too_high || standing.share > least_gain_from_format) guess_other_formats(e, false, guesses);
  if (standing.too_high && sparse_peak(e.board, e.metric)) {
    const std::string check = fmt::format(
        "see whether the matrices are 2:4 sparse, and their zeros were counted as work; if so, give `--metric {}`",
        id_of(sparse_twin(e.metric).value()));
    for (const double gain : gains_from_sparsity)
      guesses.add_if_near(gain * standing.explained, Cause::sparsity, possible + 4, check);
  }
  if (e.metric == Metric::tensor_fp8 && e.board.rates.block_scaled_fp8 &&
      standing.share > least_gain_from_block_scaling)
    guesses.add(Cause::instruction, very_common, "cuBLASLt may use block-scaled FP8, which is twice as fast");
  if (!e.clock_mhz && !standing.too_high) {
    guesses.add(Cause::clock, common, "the clock is higher in a short run, or on an unusually good chip; give --clock");
    if (has_tensor_rating(e.metric) && e.work.data != Data::random)
      guesses.add(Cause::data_pattern, possible,
                  "constant inputs draw less power, so they run faster; use random values");
  }
}

}  // namespace

void guess_excess(const Evidence& e, const Standing& standing, Guesses& guesses) {
  if (standing.too_high || standing.too_good) guess_mismeasurement(e, standing, guesses);
  if (e.limited_by_memory()) {
    guess_fast_memory(e, standing, guesses);
  } else if (is_compute(e.metric)) {
    guess_fast_arithmetic(e, standing, guesses);
  } else if (is_pcie(e.metric) && standing.too_high && guesses.got() < peak(e.board, e.metric)) {
    guesses.add(Cause::link, almost_certain, "an idle PCIe link slows down to save power; read it during a transfer");
  }
}

}  // namespace truepeak::core
