#include <algorithm>

#include "backends/cuda/bench/walker.hpp"
#include "backends/cuda/graph.hpp"
#include "backends/cuda/workloads.hpp"

namespace truepeak::cuda {
namespace {

// From this size on a pass outlasts the host's launch of the next, on any board.
constexpr std::uint64_t bytes_in_a_graph = 256 * memory_granule;
constexpr std::uint64_t most_passes_in_a_graph = 100;

// One unit is one pass, or a graph of short ones.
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
    const auto regions = context_.carve({reads() ? bytes_ : 0, writes() ? bytes_ : 0, Walker::tally_bytes});
    from_ = regions[0];
    to_ = regions[1];
    pattern_ = fresh_pattern(data_);
    walker_.start_tally(regions[2]);
    if (writes()) walker_.poison(to_);
    if (reads()) walker_.write(from_, pattern_);
    if (passes_ == 1) return;
    graph_.emplace(context_, [&] {
      for (std::uint64_t pass = 0; pass < passes_; ++pass) queue_pass();
    });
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

std::unique_ptr<measure::Workload> make_walk(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return std::make_unique<WalkWorkload>(context, benchmark.metric.value(), data, benchmark.chosen);
}

}  // namespace truepeak::cuda
