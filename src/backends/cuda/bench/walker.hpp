#pragma once

#include "backends/cuda/bench/patterns.hpp"
#include "backends/cuda/bench/walk_kernel.hpp"

namespace truepeak::cuda {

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

  Walker(Context& context, std::uint64_t bytes);

  // `access` is one of the memory metrics.
  [[nodiscard]] Walk plan(core::Metric access, int block = memory_threads) const;
  // A graph may run what is queued many times, so the caller says how many passes to expect.
  void queue(const Walk& walk, Address from, Address to, Pattern pattern) const;
  void expect(std::uint64_t passes) { passes_ += passes; }

  void start_tally(Address tally);
  void write(Address to, Pattern pattern);
  void poison(Address buffer) { write(buffer, fresh_pattern(core::Data::random)); }
  void read(Address from, Pattern pattern);
  // Throws WrongResult unless every pass since start_tally() reached its end, and every read found its pattern.
  void check_tally() const;

 private:
  Context& context_;
  std::uint64_t elements_;
  Address tally_ = 0;
  std::uint64_t passes_ = 0;
};

// blocks_on_an_sm(), but it throws CannotRun for none.
int resident_blocks(CUfunction kernel, int block);

// A buffer that L2 is of no help with.
std::uint64_t bytes_beyond_l2(const Context& context);

}  // namespace truepeak::cuda
