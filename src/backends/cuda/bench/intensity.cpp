
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "backends/cuda/bench/fma_kernel.hpp"
#include "backends/cuda/bench/intensity_kernel.hpp"
#include "backends/cuda/bench/round_workload.hpp"
#include "backends/cuda/bench/walker.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/catalog/peaks.hpp"

extern "C" const char truepeak_intensity_fatbin[];

namespace truepeak::cuda {
namespace {

// One unit is one pass over the buffer.
class IntensityWorkload : public measure::Workload {
 public:
  IntensityWorkload(Context& context, core::Metric metric, core::Data data, std::uint32_t fmas)
      : context_(context),
        element_(metric == core::Metric::fp64 ? Element::fp64 : Element::fp32),
        data_(data),
        fmas_(fmas),
        kernel_(
            context.kernel(truepeak_intensity_fatbin, element_ == Element::fp64 ? "intensity_fp64" : "intensity_fp32")),
        blocks_(static_cast<std::uint64_t>(context.gpu().sms) *
                static_cast<std::uint64_t>(resident_blocks(kernel_, intensity_threads))),
        rounds_(bytes_beyond_l2(context) / round_bytes() + 1) {
    // A pass that would take longer is far from memory-bound, so a smaller buffer does not flatter it.
    constexpr double longest_seconds = 0.05;
    const double rate = core::peak(context.board(), metric).value_or(context.gpu().sms * 4e9);
    rounds_ = std::min(rounds_, static_cast<std::uint64_t>(longest_seconds * rate / round_operations()) + 1);
    context.require_memory(rounds_ * round_bytes());
  }

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"size", rounds_ * round_bytes()}, {"fmas", std::uint64_t{fmas_}}},
            .work_per_unit = static_cast<double>(rounds_) * round_operations()};
  }

  void stage() override {
    const std::uint64_t bytes = rounds_ * round_bytes();
    args_ = {.rounds = static_cast<std::uint32_t>(rounds_), .fmas = fmas_};
    context_.carve({{args_.from, bytes}, {args_.sums, threads() * sizeof(std::uint32_t)}});
    passes_ = 0;
    context_.set_bytes(args_.sums, 0, threads() * sizeof(std::uint32_t));

    period_.resize(intensity_period * core::access_bytes / sizeof(std::uint64_t));
    const std::uint64_t seed = fresh_seed();
    for (std::uint64_t word = 0; word < period_.size(); ++word)
      period_[word] = operand_word(element_, fill_for(data_), fma_deviation, seed, word);
    context_.upload<std::uint64_t>(args_.from, period_);
    for (std::uint64_t filled = intensity_period * core::access_bytes; filled < bytes; filled *= 2)
      driver().cuMemcpyDtoDAsync(args_.from + filled, args_.from, std::min(filled, bytes - filled), context_.stream());
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) context_.launch(kernel_, blocks_, intensity_threads, args_);
    passes_ += units;
  }

  void check() override {
    const auto sums = context_.download<std::uint32_t>(args_.sums, threads());
    const std::uint32_t got = std::accumulate(sums.begin(), sums.end(), 0U);
    const auto right = static_cast<std::uint32_t>(
        passes_ * intensity_sum(element_, period_, rounds_ * round_bytes() / core::access_bytes, fmas_));
    if (got != right)
      throw measure::WrongResult(fmt::format("the results' checksum is {:08x}, not {:08x}", got, right));
  }

 private:
  [[nodiscard]] std::uint64_t threads() const { return blocks_ * intensity_threads; }

  [[nodiscard]] std::uint64_t round_bytes() const { return threads() * intensity_loads * core::access_bytes; }

  [[nodiscard]] double round_operations() const {
    return 2.0 * fmas_ * static_cast<double>(round_bytes()) * 8 / bits_of(element_);
  }

  Context& context_;
  Element element_;
  core::Data data_;
  std::uint32_t fmas_;
  CUfunction kernel_;
  std::uint64_t blocks_;
  std::uint64_t rounds_;

  std::vector<std::uint64_t> period_;
  IntensityArgs args_{};
  std::uint64_t passes_ = 0;
};

}  // namespace

std::uint32_t intensity_sum(Element element, std::span<const std::uint64_t> period, std::uint64_t elements,
                            std::uint32_t fmas) {
  const double term = decode(element, encode(element, fma_term));
  const std::uint64_t per_element = core::access_bytes * 8 / static_cast<std::uint64_t>(bits_of(element));
  std::uint64_t sum = 0;
  for (std::uint64_t index = 0; index < intensity_period * per_element; ++index) {
    double x = element_at(element, period.data(), index);
    for (std::uint32_t turn = 0; turn < fmas; ++turn) x = square_and_add(element, x, term);
    const std::uint64_t bits = encode(element, x);
    const std::uint64_t repeats = (elements + intensity_period - 1 - index / per_element) / intensity_period;
    sum += repeats * (bits + (bits >> 32U));
  }
  return static_cast<std::uint32_t>(sum);
}

std::unique_ptr<measure::Workload> make_intensity(Context& context, core::Metric metric, core::Data data,
                                                  std::uint32_t fmas) {
  return std::make_unique<IntensityWorkload>(context, metric, data, fmas);
}

}  // namespace truepeak::cuda
