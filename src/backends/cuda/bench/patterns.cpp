#include "backends/cuda/bench/patterns.hpp"

#include <fmt/core.h>

#include "backends/cuda/workloads.hpp"

extern "C" const char truepeak_memory_fatbin[];

namespace truepeak::cuda {

Pattern fresh_pattern(core::Data data) {
  return {.seed = static_cast<std::uint32_t>(fresh_seed()),
          .keep = data == core::Data::random ? ~0U : 0U,
          .set = data == core::Data::ones ? same_bits<std::uint32_t>(1.0F) : 0U};
}

Patterns::Patterns(Context& context, std::uint64_t bytes)
    : context_(context),
      bytes_(bytes),
      write_(context.kernel(truepeak_memory_fatbin, "memory_write")),
      read_(context.kernel(truepeak_memory_fatbin, "memory_read")),
      copy_(context.kernel(truepeak_memory_fatbin, "memory_copy")) {}

void Patterns::write(Address to, Pattern pattern) const {
  context_.launch(write_, bytes_ / block_bytes, memory_threads, WriteArgs{to, pattern});
}

void Patterns::start_tally(Address tally) {
  tally_ = tally;
  reads_ = 0;
  context_.set_bytes(tally, 0, tally_bytes);
}

void Patterns::read(Address from, Pattern pattern) {
  context_.launch(read_, bytes_ / read_block_bytes, memory_threads, ReadArgs{from, tally_, pattern});
  ++reads_;
}

void Patterns::copy(Address from, Address to) {
  context_.launch(copy_, bytes_ / block_bytes, memory_threads, CopyArgs{from, to, tally_});
  ++reads_;
}

void Patterns::check_tally() const {
  const ReadTally tally = context_.download<ReadTally>(tally_, 1).front();
  if (tally.mismatches != 0) {
    throw measure::WrongResult(fmt::format("the data differs from what was written, in {} places", tally.mismatches));
  }
  if (tally.granules * memory_granule != reads_ * bytes_) {
    throw measure::WrongResult(
        fmt::format("{} bytes were read, not {}", tally.granules * memory_granule, reads_ * bytes_));
  }
}

}  // namespace truepeak::cuda
