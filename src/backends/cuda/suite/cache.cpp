#include <algorithm>
#include <bit>

#include "backends/cuda/suite/cache_kernel.hpp"
#include "backends/cuda/workloads.hpp"
#include "measure/problems/inputs.hpp"

extern "C" const char truepeak_cache_fatbin[];

namespace truepeak::cuda {
namespace {

// One unit is one launch, of about 2 ms on any board.
class CacheReads : public measure::Workload {
 public:
  CacheReads(Context& context, const std::string& level, core::Data data)
      : context_(context), kernel_(context.kernel(truepeak_cache_fatbin, ("cache_" + level).c_str())), data_(data) {
    const bool l2 = level == "l2";
    // L2 may be two halves, each of which keeps a copy of what its SMs read.
    args_.tiles = l2 ? std::max(1U, static_cast<std::uint32_t>(context.gpu().l2_bytes / 3 / cache_tile_bytes)) : 1;
    // SMs get unequal shares of L2, and many short blocks let the faster ones do more.
    args_.steps = l2 ? 29 : 4001;
    blocks_ = static_cast<std::uint32_t>(context.gpu().sms) * (l2 ? 256 : 8);
  }

  [[nodiscard]] measure::Description describe() const override {
    return {{{"size", std::uint64_t{args_.tiles} * cache_tile_bytes}},
            static_cast<double>(blocks_) * args_.steps * cache_tile_bytes};
  }

  void stage() override {
    const auto values = measure::uniform_inputs<float>(args_.tiles * tile_words, data_);
    context_.carve({{args_.from, values.size() * sizeof(float)}, {args_.sum, sizeof(std::uint64_t)}});
    context_.upload<float>(args_.from, values);
    context_.set_bytes(args_.sum, 0, sizeof(std::uint64_t));
    sum_of_a_launch_ = sum_of_a_launch(values);
    launches_ = 0;
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) context_.launch(kernel_, blocks_, cache_threads, args_);
    launches_ += units;
  }

  void check() override {
    const auto sum = context_.download<std::uint64_t>(args_.sum, 1).front();
    if (static_cast<std::uint32_t>(sum - launches_ * sum_of_a_launch_) != 0)
      throw measure::WrongResult("the sum of all that was read differs from the data's");
  }

 private:
  static constexpr std::size_t tile_words = cache_tile_bytes / sizeof(float);

  [[nodiscard]] std::uint32_t sum_of_a_launch(std::span<const float> values) const {
    std::vector<std::uint32_t> tile_sums(args_.tiles);
    for (std::size_t i = 0; i < values.size(); ++i)
      tile_sums[i / tile_words] += std::bit_cast<std::uint32_t>(values[i]);
    std::uint32_t sum = 0;
    for (std::uint32_t block = 0; block < blocks_; ++block) {
      for (std::uint32_t step = 0; step < args_.steps; ++step)
        sum += tile_sums[(first_tile(block, args_.tiles) + step) % args_.tiles];
    }
    return sum;
  }

  Context& context_;
  CUfunction kernel_;
  core::Data data_;
  std::uint32_t blocks_ = 0;
  CacheArgs args_{};
  std::uint32_t sum_of_a_launch_ = 0;
  std::uint64_t launches_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_cache(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return std::make_unique<CacheReads>(context, std::string(benchmark.id.substr(benchmark.id.find('.') + 1)), data);
}

}  // namespace truepeak::cuda
