#include <fmt/core.h>

#include "core/advice/ranking.hpp"
#include "core/catalog/peaks.hpp"

namespace truepeak::core {
namespace {

void guess_mismeasurement(const Evidence& e, const Standing& standing, Guesses& guesses) {
  guesses.open(Cause::no_sync, standing.share > 3 ? 0.35 : 0.9,
               "the timer may see only the launch; synchronise before it stops, or use CUDA events");
  guesses.fitting(is_pcie(e.metric) ? Cause::units : Cause::op_counting, 0.4, 2 * standing.explained,
                  is_pcie(e.metric) ? "it may add both directions"
                                    : "it is about twice what the steps give; see whether the work is counted twice");
  guesses.open(Cause::op_counting, 0.8,
               fmt::format("see whether the {} counted were all really {}",
                           is_compute(e.metric) ? "operations" : "bytes", is_compute(e.metric) ? "done" : "moved"));
  if (!is_compute(e.metric)) guesses.fitting(Cause::units, 0.5, 8 * standing.explained, "it may be in bits");
  if (!is_pcie(e.metric)) guess_other_boards(e, standing.explained, guesses);
}

void guess_fast_memory(const Evidence& e, const Standing& standing, Guesses& guesses) {
  const double pins = peak(e.board, Metric::memory_read).value();
  if (!e.conditions.memory_clock_mhz && guesses.got() < 1.25 * standing.most &&
      (standing.too_high || guesses.got() > 0.97 * pins)) {
    guesses.open(Cause::memory_clock, e.board.segment == Segment::data_centre ? 1.5 : 0,
                 "the memory may be overclocked; give --memory-clock");
  }
  if (traffic_of(e.work, e.metric).value_or(0) < 8 * e.board.l2_mb.value_or(0) * mebibyte) {
    guesses.open(Cause::cache_resident, standing.share > 1.3 && standing.share < 8 ? -1.2 : 0.3,
                 "L2 may serve part of it; use buffers of several times its size");
  }
  if (standing.too_high && e.work.data != Data::random)
    guesses.open(Cause::data_pattern, 1.4, "constant data can be compressed; use random values");
}

void guess_fast_arithmetic(const Evidence& e, const Standing& standing, Guesses& guesses) {
  if (standing.too_high || standing.share > 1.4) guess_other_formats(e, false, guesses);
  if (const auto sparse = sparse_peak(e.board, e.metric); sparse && standing.too_high) {
    guesses.fitting(Cause::sparsity, 0.8, 1.7 * standing.explained,
                    "see whether the matrices are 2:4 sparse, with their zeros counted");
  }
  if (e.metric == Metric::tensor_fp8 && e.board.rates.block_scaled_fp8 && standing.share > 1.2) {
    guesses.open(Cause::instruction, 0, "cuBLASLt can use the block-scaled FP8 instruction, which is twice as fast");
  }
  if (!e.clock_mhz && !standing.too_high) {
    guesses.open(Cause::clock, 0.5, "a short run, or a good sample of the chip, holds a higher clock; give --clock");
    if (has_tensor_rating(e.metric) && e.work.data != Data::random)
      guesses.open(Cause::data_pattern, 1, "constant inputs draw less power; use random values");
  }
}

}  // namespace

void guess_excess(const Evidence& e, const Standing& standing, Guesses& guesses) {
  if (standing.too_high || standing.too_good) guess_mismeasurement(e, standing, guesses);
  if (e.limited_by_memory()) {
    guess_fast_memory(e, standing, guesses);
  } else if (is_compute(e.metric)) {
    guess_fast_arithmetic(e, standing, guesses);
  } else if (is_pcie(e.metric) && standing.too_high && guesses.got() < *peak(e.board, e.metric)) {
    guesses.open(Cause::link, -2, "an idle link trains down; read it during a transfer");
  }
}

}  // namespace truepeak::core
