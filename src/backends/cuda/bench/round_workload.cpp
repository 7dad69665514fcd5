#include "backends/cuda/bench/round_workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/cuda/bench/sparse_operand.hpp"
#include "backends/cuda/workloads.hpp"

namespace truepeak::cuda {
namespace {

// One unit is a round for each block.
class RoundWorkload : public measure::Workload {
 public:
  RoundWorkload(Context& context, RoundKernel kernel, core::Data data)
      : context_(context),
        kernel_(std::move(kernel)),
        fill_(fill_for(data)),
        function_(context.kernel(kernel_.image, kernel_.name.c_str())) {
    const int resident = blocks_on_an_sm(function_, round_threads);
    blocks_ = static_cast<std::uint64_t>(context.gpu().sms) *
              static_cast<std::uint64_t>(std::clamp(resident, 1, kernel_.blocks_per_sm));
  }

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"instruction", kernel_.instruction}},
            .work_per_unit = kernel_.operations_per_round * static_cast<double>(blocks_)};
  }

  void stage() override {
    if (operands_.empty()) {
      operands_ = operands_for(kernel_, fill_, fresh_seed());
      expected_ = kernel_.reference(operands_);
    }
    const std::uint64_t result_bytes = round_threads * words_per_thread() * 4;
    args_ = {.passes = kernel_.passes};
    context_.carve({{args_.operands, kernel_.operand_bytes},
                    {args_.results, result_bytes},
                    {args_.checksums, blocks_ * round_threads * 4},
                    {args_.rounds_done, blocks_ * 4},
                    {args_.tickets, 4}});
    context_.set_bytes(args_.results, 0xFF, result_bytes);
    context_.set_bytes(args_.checksums, 0, blocks_ * round_threads * 4);
    context_.set_bytes(args_.rounds_done, 0, blocks_ * 4);
    context_.set_bytes(args_.tickets, 0, 4);
    context_.upload<std::uint64_t>(args_.operands, operands_);
    rounds_launched_ = 0;
  }

  void run(std::uint64_t units) override {
    args_.rounds = static_cast<std::uint32_t>(units * blocks_);
    context_.launch(function_, blocks_, round_threads, args_);
    rounds_launched_ += args_.rounds;
  }

  void check() override {
    const auto results = context_.download<std::uint64_t>(args_.results, round_threads * words_per_thread() / 2);
    std::vector<double> values(expected_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = element_at(kernel_.result, results.data(), i);
    measure::require_close(values, expected_, kernel_.tolerance, "value");
    check_checksums(results);
  }

 private:
  [[nodiscard]] std::size_t words_per_thread() const {
    return kernel_.results_per_thread * static_cast<std::size_t>(bits_of(kernel_.result)) / 32;
  }

  void check_checksums(std::span<const std::uint64_t> results) const {
    const auto rounds = context_.download<std::uint32_t>(args_.rounds_done, blocks_);
    const std::uint64_t rounds_done = std::accumulate(rounds.begin(), rounds.end(), std::uint64_t{0});
    if (rounds_done != rounds_launched_) {
      throw measure::WrongResult(fmt::format("the kernel did {} rounds, not {}", rounds_done, rounds_launched_));
    }
    const auto checksums = context_.download<std::uint32_t>(args_.checksums, blocks_ * round_threads);
    const std::size_t pairs = words_per_thread() / 2;
    for (std::size_t thread = 0; thread < round_threads; ++thread) {
      std::uint32_t one_round = 0;
      for (const std::uint64_t pair : results.subspan(thread * pairs, pairs)) {
        one_round += static_cast<std::uint32_t>(pair) + static_cast<std::uint32_t>(pair >> 32U);
      }
      for (std::size_t block = 0; block < blocks_; ++block) {
        if (checksums[block * round_threads + thread] == one_round * rounds[block]) continue;
        throw measure::WrongResult(
            fmt::format("thread {} of block {} did not get the same bits in every round", thread, block));
      }
    }
  }

  Context& context_;
  RoundKernel kernel_;
  Fill fill_;
  CUfunction function_;
  std::uint64_t blocks_ = 0;
  std::vector<std::uint64_t> operands_;
  std::vector<double> expected_;
  RoundArgs args_{};
  std::uint64_t rounds_launched_ = 0;
};

}  // namespace

std::uint32_t passes_for(const core::Board& board, core::Metric metric, double operations_per_pass) {
  constexpr double cycles_per_round = 32768;
  constexpr double slowest_rate = 4;  // FP64 on a GeForce, which a board that we do not know may be
  const double rate = board.rates.of(metric).value_or(slowest_rate);
  return static_cast<std::uint32_t>(std::max(1.0, std::round(cycles_per_round * rate / operations_per_pass)));
}

std::vector<std::uint64_t> operands_for(const RoundKernel& kernel, Fill fill, std::uint64_t seed) {
  std::vector<std::uint64_t> words;
  for (std::size_t i = 0; i < kernel.operand_bytes / 8; ++i) {
    words.push_back(8 * i < kernel.operand_bytes - kernel.position_bytes
                        ? operand_word(kernel.operand, fill, kernel.operand_deviation, seed, i)
                        : random_positions(kernel.operand, seed, i));
  }
  return words;
}

std::unique_ptr<measure::Workload> make_rounds(Context& context, RoundKernel kernel, core::Data data) {
  return std::make_unique<RoundWorkload>(context, std::move(kernel), data);
}

}  // namespace truepeak::cuda
