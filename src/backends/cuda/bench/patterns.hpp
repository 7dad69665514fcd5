#pragma once

#include <fmt/core.h>

#include "backends/cuda/bench/memory_kernel.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/records/result.hpp"

extern "C" const char truepeak_memory_fatbin[];

namespace truepeak::cuda {

inline Pattern fresh_pattern(core::Data data) {
  return {.seed = static_cast<std::uint32_t>(fresh_seed()),
          .keep = data == core::Data::random ? ~0U : 0U,
          .set = data == core::Data::ones ? same_bits<std::uint32_t>(1.0F) : 0U};
}

// Writes patterns into device buffers of one size, a multiple of memory_granule, and reads them back.
class Patterns {
 public:
  static constexpr std::uint64_t tally_bytes = sizeof(ReadTally);

  Patterns(Context& context, std::uint64_t bytes)
      : context_(context),
        bytes_(bytes),
        write_(context.kernel(truepeak_memory_fatbin, "memory_write")),
        read_(context.kernel(truepeak_memory_fatbin, "memory_read")),
        copy_(context.kernel(truepeak_memory_fatbin, "memory_copy")) {}

  void write(Address to, Pattern pattern) const {
    context_.launch(write_, bytes_ / block_bytes, memory_threads, WriteArgs{to, pattern});
  }

  void poison(Address buffer) const { write(buffer, fresh_pattern(core::Data::random)); }

  // Starts a count of reads and mismatches at this address.
  void start_tally(Address tally) {
    tally_ = tally;
    reads_ = 0;
    context_.set_bytes(tally, 0, tally_bytes);
  }

  void read(Address from, Pattern pattern) {
    context_.launch(read_, bytes_ / read_block_bytes, memory_threads, ReadArgs{from, tally_, pattern});
    ++reads_;
  }

  // It counts as a read.
  void copy(Address from, Address to) {
    context_.launch(copy_, bytes_ / block_bytes, memory_threads, CopyArgs{from, to, tally_});
    ++reads_;
  }

  // Throws WrongResult unless every read since start_tally() covered its buffer and found its pattern.
  void check_tally() const {
    const ReadTally tally = context_.download<ReadTally>(tally_, 1).front();
    if (tally.mismatches != 0) {
      throw measure::WrongResult(fmt::format("the data differs from what was written, in {} places", tally.mismatches));
    }
    if (tally.granules * memory_granule != reads_ * bytes_) {
      throw measure::WrongResult(
          fmt::format("{} bytes were read, not {}", tally.granules * memory_granule, reads_ * bytes_));
    }
  }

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
