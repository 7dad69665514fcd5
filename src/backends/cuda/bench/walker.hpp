#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/bench/patterns.hpp"
#include "backends/cuda/bench/walk_kernel.hpp"

extern "C" const char truepeak_walk_fatbin[];

namespace truepeak::cuda {

// blocks_on_an_sm(), but it throws CannotRun for none.
inline int resident_blocks(CUfunction kernel, int block) {
  const int blocks = blocks_on_an_sm(kernel, block);
  if (blocks == 0) throw measure::CannotRun(fmt::format("an SM cannot hold a block of {} threads", block));
  return blocks;
}

// A buffer that L2 is of no help with.
inline std::uint64_t bytes_beyond_l2(const Context& context) {
  const std::uint64_t least = std::max(4 * context.gpu().l2_bytes, 64 * memory_granule);
  return std::clamp(context.memory_budget() / 4 / memory_granule * memory_granule, least,
                    std::max(least, 8 * context.gpu().l2_bytes));
}

// What Patterns does, for buffers of any multiple of core::access_bytes.
class Walker {
 public:
  static constexpr std::uint64_t tally_bytes = sizeof(WalkTally);

  // A kernel with its grid.
  struct Walk {
    CUfunction kernel;
    int block;
    std::uint64_t blocks;
  };

  Walker(Context& context, std::uint64_t bytes) : context_(context), elements_(bytes / core::access_bytes) {}

  // `access` is one of the memory metrics.
  [[nodiscard]] Walk plan(core::Metric access, int block = memory_threads) const {
    CUfunction kernel = context_.kernel(truepeak_walk_fatbin, access == core::Metric::memory_read    ? "walk_read"
                                                              : access == core::Metric::memory_write ? "walk_write"
                                                                                                     : "walk_copy");
    const auto threads = static_cast<std::uint64_t>(block);
    const int resident = context_.gpu().sms * resident_blocks(kernel, block);
    return {kernel, block, std::min((elements_ + threads - 1) / threads, static_cast<std::uint64_t>(resident))};
  }

  // A graph may run what is queued many times, so the caller says how many passes to expect.
  void queue(const Walk& walk, Address from, Address to, Pattern pattern) const {
    const auto threads = static_cast<std::uint32_t>(walk.blocks) * static_cast<std::uint32_t>(walk.block);
    context_.launch(walk.kernel, walk.blocks, walk.block,
                    WalkArgs{from, to, tally_, static_cast<std::uint32_t>(elements_), threads, pattern});
  }

  void expect(std::uint64_t passes) { passes_ += passes; }

  void start_tally(Address tally) {
    tally_ = tally;
    passes_ = 0;
    context_.set_bytes(tally, 0, tally_bytes);
  }

  void write(Address to, Pattern pattern) {
    queue(plan(core::Metric::memory_write), 0, to, pattern);
    expect(1);
  }

  void poison(Address buffer) { write(buffer, fresh_pattern(core::Data::random)); }

  void read(Address from, Pattern pattern) {
    queue(plan(core::Metric::memory_read), from, 0, pattern);
    expect(1);
  }

  // Throws WrongResult unless every pass since start_tally() reached its end, and every read found its pattern.
  void check_tally() const {
    const WalkTally tally = context_.download<WalkTally>(tally_, 1).front();
    if (tally.mismatches != 0)
      throw measure::WrongResult(fmt::format("{} threads read something else than what was written", tally.mismatches));
    if (tally.passes != passes_)
      throw measure::WrongResult(fmt::format("{} passes reached the buffer's end, not {}", tally.passes, passes_));
  }

 private:
  Context& context_;
  std::uint64_t elements_;
  Address tally_ = 0;
  std::uint64_t passes_ = 0;
};

}  // namespace truepeak::cuda
