#include <algorithm>
#include <bit>

#include "backends/cuda/suite/chase_kernel.hpp"
#include "backends/cuda/workloads.hpp"

extern "C" const char truepeak_chase_fatbin[];

namespace truepeak::cuda {
namespace {

std::uint64_t chain_bytes(const Context& context, const measure::Case& chosen) {
  if (chosen.size) return *chosen.size;
  if (chosen.variant == "l1") return 4096;
  return chosen.variant == "l2" ? context.gpu().l2_bytes / 6 : 8 * context.gpu().l2_bytes;
}

// One thread follows a chain of addresses. A unit is one launch, and its work the loads.
class Chase : public measure::Workload {
 public:
  Chase(Context& context, const measure::Case& chosen)
      : context_(context),
        size_(chain_bytes(context, chosen)),
        lay_(context.kernel(truepeak_chase_fatbin, "lay_chain")),
        follow_(context.kernel(truepeak_chase_fatbin, chosen.variant == "l2" ? "chase_past_l1" : "chase")) {
    // An odd count, so that no launch ends where it began, as one that did nothing would.
    chain_.lines = static_cast<std::uint32_t>(std::max<std::uint64_t>(4, size_ / chain_line_bytes) - 1) | 1U;
    // L1 starts each launch empty, so a chain that may fit there must go round many times.
    steps_ = chase_unrolled * (chain_.lines <= 2048 ? 16384 : 2048);
    chain_.mask = std::bit_ceil(chain_.lines) - 1;
    context.require_memory(bytes() + eviction_bytes());
  }

  [[nodiscard]] measure::Description describe() const override {
    return {{{"size", size_}}, static_cast<double>(steps_)};
  }

  void stage() override {
    Address eviction = 0;
    context_.carve({{chain_.start, bytes()}, {position_, sizeof(Address)}, {eviction, eviction_bytes()}});
    chain_.odd = static_cast<std::uint32_t>(fresh_seed()) | 1U;
    context_.launch(lay_, (chain_.lines + chain_threads - 1) / chain_threads, chain_threads, chain_);
    context_.upload<Address>(position_, std::array{chain_.start});
    steps_taken_ = 0;
    // The caches must hold what they would in the long run, not what was written last.
    if (eviction_bytes() > 0) return context_.set_bytes(eviction, 0, eviction_bytes());
    while (steps_taken_ < chain_.lines) run(1);
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) context_.launch(follow_, 1, 1, ChaseArgs{position_, steps_});
    steps_taken_ += units * steps_;
  }

  void check() override {
    std::uint32_t line = 0;
    for (std::uint64_t step = 0; step < steps_taken_ % chain_.lines; ++step) line = next_line(chain_, line);
    if (context_.download<Address>(position_, 1).front() != chain_.start + line * chain_line_bytes)
      throw measure::WrongResult("the chain of addresses ended in the wrong place");
  }

 private:
  [[nodiscard]] std::uint64_t bytes() const { return chain_.lines * chain_line_bytes; }
  [[nodiscard]] std::uint64_t eviction_bytes() const {
    const std::uint64_t twice_l2 = 2 * context_.gpu().l2_bytes;
    return bytes() > twice_l2 ? twice_l2 : 0;
  }

  Context& context_;
  std::uint64_t size_;
  CUfunction lay_;
  CUfunction follow_;
  Chain chain_{};
  std::uint32_t steps_ = 0;
  Address position_ = 0;
  std::uint64_t steps_taken_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_chase(Context& context, const measure::Benchmark& benchmark,
                                              core::Data /*data*/) {
  return std::make_unique<Chase>(context, benchmark.chosen);
}

}  // namespace truepeak::cuda
