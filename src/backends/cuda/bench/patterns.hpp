#pragma once

#include "backends/cuda/bench/memory_kernel.hpp"
#include "backends/cuda/context.hpp"
#include "core/records/result.hpp"

namespace truepeak::cuda {

Pattern fresh_pattern(core::Data data);

// Writes patterns into device buffers of one size, a multiple of memory_granule, and reads them back.
class Patterns {
 public:
  static constexpr std::uint64_t tally_bytes = sizeof(ReadTally);

  Patterns(Context& context, std::uint64_t bytes);

  void write(Address to, Pattern pattern) const;
  void poison(Address buffer) const { write(buffer, fresh_pattern(core::Data::random)); }

  // Starts a count of reads and mismatches at this address.
  void start_tally(Address tally);
  void read(Address from, Pattern pattern);
  void copy(Address from, Address to);  // counts as a read
  // Throws WrongResult unless every read since start_tally() covered its buffer and found its pattern.
  void check_tally() const;

 private:
  Context& context_;
  std::uint64_t bytes_;
  CUfunction write_;
  CUfunction read_;
  CUfunction copy_;
  Address tally_ = 0;
  std::uint64_t reads_ = 0;
};

}  // namespace truepeak::cuda
