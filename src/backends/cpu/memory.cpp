#include <algorithm>
#include <atomic>
#include <bit>

#include "backends/cpu/bench.hpp"

namespace truepeak::cpu {
namespace {

using core::Metric;

struct alignas(4096) Page {
  std::uint64_t words[512];
};

// Word i is first + i * step.
struct Pattern {
  std::uint64_t first = 0;
  std::uint64_t step = 0;

  [[nodiscard]] std::uint64_t sum(std::uint64_t words) const { return words * first + words / 2 * (words - 1) * step; }
};

Pattern fresh_pattern(core::Data data) {
  if (data != core::Data::random) return {data == core::Data::ones ? std::bit_cast<std::uint64_t>(1.0) : 0, 0};
  std::mt19937_64 generator(std::random_device{}());
  return {generator(), generator() | 1U};
}

// Pages for each core: four times the caches in all.
std::size_t pages_per_core(const Machine& machine) {
  const std::uint64_t bytes = std::max(4 * machine.cache_bytes, std::uint64_t{256} << 20U);
  // The three benchmarks hold four such buffers between them.
  measure::require_available(5 * bytes);
  return bytes / sizeof(Page) / machine.team.size();
}

// One unit is one pass of every core over its own part. A core is the first to touch its part, which
// puts the pages on its NUMA node.
class Memory : public measure::Workload {
 public:
  Memory(const Machine& machine, Metric metric, core::Data data, std::size_t pages, decltype(Kernels::write) write,
         decltype(Kernels::copy) copy)
      : machine_(machine), metric_(metric), data_(data), pages_(pages), write_(write), copy_(copy) {}

  [[nodiscard]] measure::Description describe() const override {
    const std::uint64_t bytes = pages_ * sizeof(Page) * machine_.team.size();
    return {.params = {{"size", bytes}},
            .work_per_unit = static_cast<double>(bytes) * (metric_ == Metric::memory_copy ? 2 : 1)};
  }

  void stage() override {
    const std::size_t count = pages_ * machine_.team.size();
    if (!from_ && reads()) from_ = std::make_unique_for_overwrite<Page[]>(count);
    if (!to_ && writes()) to_ = std::make_unique_for_overwrite<Page[]>(count);
    pattern_ = fresh_pattern(data_);
    const Pattern poison = fresh_pattern(core::Data::random);
    machine_.team.run([&](std::size_t member) {
      if (reads()) write_(part(from_, member), words(), pattern_.first, pattern_.step);
      if (writes()) write_(part(to_, member), words(), poison.first, poison.step);
    });
    wrong_ = 0;
  }

  void run(std::uint64_t units) override {
    const Kernels& kernels = machine_.kernels;
    machine_.team.run([&](std::size_t member) {
      for (std::uint64_t pass = 0; pass < units; ++pass) {
        if (!reads()) {
          write_(part(to_, member), words(), pattern_.first, pattern_.step);
        } else if (writes()) {
          copy_(part(to_, member), part(from_, member), words());
        } else if (kernels.sum(part(from_, member), words()) != pattern_.sum(words())) {
          ++wrong_;
        }
      }
    });
  }

  void check() override {
    machine_.team.run([&](std::size_t member) {
      for (std::size_t i = 0; writes() && i < words(); ++i) {
        if (part(to_, member)[i] != pattern_.first + i * pattern_.step) ++wrong_;
      }
    });
    if (wrong_ != 0) throw measure::WrongResult("the data differs from what was written");
  }

 private:
  [[nodiscard]] bool reads() const { return metric_ != Metric::memory_write; }
  [[nodiscard]] bool writes() const { return metric_ != Metric::memory_read; }
  [[nodiscard]] std::size_t words() const { return pages_ * sizeof(Page) / 8; }
  [[nodiscard]] std::uint64_t* part(const std::unique_ptr<Page[]>& buffer, std::size_t member) const {
    return reinterpret_cast<std::uint64_t*>(buffer.get()) + member * words();
  }

  Machine machine_;
  Metric metric_;
  core::Data data_;
  std::size_t pages_;
  decltype(Kernels::write) write_;
  decltype(Kernels::copy) copy_;
  std::unique_ptr<Page[]> from_;
  std::unique_ptr<Page[]> to_;
  Pattern pattern_;
  std::atomic<std::uint64_t> wrong_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_memory(const Machine& machine, Metric metric, core::Data data,
                                               std::optional<std::uint64_t> bytes) {
  const Kernels& kernels = machine.kernels;
  if (!bytes)
    return std::make_unique<Memory>(machine, metric, data, pages_per_core(machine), kernels.write, kernels.copy);
  measure::require_available(*bytes * (metric == Metric::memory_copy ? 3 : 2));
  const std::size_t pages = std::max<std::size_t>(1, *bytes / sizeof(Page) / machine.team.size());
  return std::make_unique<Memory>(machine, metric, data, pages, kernels.write_cached, kernels.copy_cached);
}

}  // namespace truepeak::cpu
