#include <algorithm>

#include "backends/cuda/bench/patterns.hpp"
#include "backends/cuda/bench/walker.hpp"
#include "backends/cuda/graph.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/catalog/peaks.hpp"

namespace truepeak::cuda {
namespace {

enum class Access { read, write, copy, driver_copy };

// One unit is one pass over a buffer, whose size is the same for one or two, so that the results compare.
class MemoryWorkload : public measure::Workload {
 public:
  MemoryWorkload(Context& context, Access access, core::Data data)
      : context_(context), access_(access), data_(data), bytes_(stream_bytes(context, 2)), patterns_(context, bytes_) {}

  [[nodiscard]] measure::Description describe() const override {
    const bool both_ways = access_ == Access::copy || access_ == Access::driver_copy;
    return {.params = {{"size", bytes_}}, .work_per_unit = static_cast<double>(bytes_) * (both_ways ? 2 : 1)};
  }

  void stage() override {
    Address tally = 0;
    context_.carve({{from_, bytes_}, {to_, bytes_}, {tally, Patterns::tally_bytes}});
    pattern_ = fresh_pattern(data_);
    patterns_.start_tally(tally);
    if (access_ != Access::read) patterns_.poison(to_);
    if (access_ != Access::write) patterns_.write(from_, pattern_);
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t pass = 0; pass < units; ++pass) run_pass();
  }

  void check() override {
    if (access_ != Access::read) patterns_.read(to_, pattern_);
    patterns_.check_tally();
    // The copy marks lines to stay in L2, and the next benchmark should have all of it.
    if (access_ == Access::copy) driver().cuCtxResetPersistingL2Cache.quietly();
  }

 private:
  void run_pass() {
    switch (access_) {
      case Access::read: patterns_.read(from_, pattern_); break;
      case Access::write:
        ++pattern_.seed;
        patterns_.write(to_, pattern_);
        break;
      case Access::copy: patterns_.copy(from_, to_); break;
      case Access::driver_copy: driver().cuMemcpyDtoDAsync(to_, from_, bytes_, context_.stream()); break;
    }
  }

  Context& context_;
  Access access_;
  core::Data data_;
  std::uint64_t bytes_;
  Patterns patterns_;

  Pattern pattern_{};
  Address from_ = 0;
  Address to_ = 0;
};

// From this size on a pass outlasts the host's launch of the next, on any board.
constexpr std::uint64_t bytes_in_a_graph = 256 * memory_granule;
constexpr std::uint64_t most_passes_in_a_graph = 100;

// Reads, writes or copies at a chosen size or block size. One unit is one pass, or a graph of short ones.
class WalkWorkload : public measure::Workload {
 public:
  WalkWorkload(Context& context, core::Metric access, core::Data data, const measure::Case& chosen)
      : context_(context),
        access_(access),
        data_(data),
        bytes_(chosen.size ? *chosen.size : bytes_beyond_l2(context)),
        passes_(chosen.size ? std::clamp<std::uint64_t>(bytes_in_a_graph / bytes_, 1, most_passes_in_a_graph) : 1),
        walker_(context, bytes_),
        walk_(walker_.plan(access, chosen.block.value_or(memory_threads))) {
    context.require_memory(bytes_ * buffers());
  }

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"size", bytes_}, {"block", static_cast<std::uint64_t>(walk_.block)}},
            .work_per_unit = static_cast<double>(bytes_ * buffers() * passes_)};
  }

  core::Details prepare(measure::Timer& /*timer*/) override {
    return {{"blocks_per_sm", resident_blocks(walk_.kernel, walk_.block)},
            {"most_blocks_per_sm", resident_blocks(walk_.kernel, 1)}};
  }

  void stage() override {
    Address tally = 0;
    context_.carve({{from_, reads() ? bytes_ : 0}, {to_, writes() ? bytes_ : 0}, {tally, Walker::tally_bytes}});
    pattern_ = fresh_pattern(data_);
    walker_.start_tally(tally);
    if (writes()) walker_.poison(to_);
    if (reads()) walker_.write(from_, pattern_);
    if (passes_ == 1) return;
    graph_.emplace(context_, passes_, [&] { queue_pass(); });
    run(1);  // a graph's first launch uploads it
    if (writes()) walker_.poison(to_);
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) graph_ ? graph_->launch() : queue_pass();
    walker_.expect(units * passes_);
  }

  void check() override {
    if (writes()) walker_.read(to_, pattern_);
    walker_.check_tally();
  }

 private:
  [[nodiscard]] bool reads() const { return access_ != core::Metric::memory_write; }
  [[nodiscard]] bool writes() const { return access_ != core::Metric::memory_read; }
  [[nodiscard]] std::uint64_t buffers() const { return reads() && writes() ? 2 : 1; }
  void queue_pass() const { walker_.queue(walk_, from_, to_, pattern_); }

  Context& context_;
  core::Metric access_;
  core::Data data_;
  std::uint64_t bytes_;
  std::uint64_t passes_;  // in a unit
  Walker walker_;
  Walker::Walk walk_;

  Pattern pattern_{};
  Address from_ = 0;
  Address to_ = 0;
  std::optional<Graph> graph_;
};

}  // namespace

std::uint64_t stream_bytes(const Context& context, std::uint64_t buffers) {
  constexpr std::uint64_t smallest = std::uint64_t{64} << 20U;
  constexpr std::uint64_t largest = std::uint64_t{4} << 30U;
  const auto granules_up = [](std::uint64_t bytes) {
    return (bytes + memory_granule - 1) / memory_granule * memory_granule;
  };
  const std::uint64_t least = granules_up(std::max(8 * context.gpu().l2_bytes, smallest));
  context.require_memory(buffers * least);

  const auto two_milliseconds =
      static_cast<std::uint64_t>(0.002 * core::peak(context.board(), core::Metric::memory_read).value_or(0));
  const std::uint64_t wanted = std::max(4 * least, two_milliseconds);
  return std::max(least,
                  std::min({wanted, largest, context.memory_budget() / buffers}) / memory_granule * memory_granule);
}

std::unique_ptr<measure::Workload> make_memory(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  if (benchmark.chosen.size || benchmark.chosen.block)
    return std::make_unique<WalkWorkload>(context, benchmark.metric.value(), data, benchmark.chosen);
  const Access access = benchmark.id == "memory.memcpy"                  ? Access::driver_copy
                        : benchmark.metric == core::Metric::memory_read  ? Access::read
                        : benchmark.metric == core::Metric::memory_write ? Access::write
                                                                         : Access::copy;
  return std::make_unique<MemoryWorkload>(context, access, data);
}

}  // namespace truepeak::cuda
