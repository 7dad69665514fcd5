#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <set>

#include "backends/cuda/bench/round_workload.hpp"
#include "backends/cuda/bench/sparse_operand.hpp"
#include "gpu/on_gpu.hpp"

namespace truepeak::cuda {
namespace {

std::string format_name(const testing::TestParamInfo<core::Metric>& each) { return std::string(format_of(each.param)); }

class SparseOperand : public testing::TestWithParam<core::Metric> {};

TEST_P(SparseOperand, HasHalfZerosInEveryGroupAndEveryValidPattern) {
  const RoundKernel kernel = tensor_kernel(GetParam(), TensorInstruction::mma, 1);
  const auto rows = expanded_rows(sparse_mma_tile, kernel.operand, operands_for(kernel, Fill::ones, 1));
  const std::size_t group = kernel.operand == Element::tf32 ? 2 : 4;
  std::set<unsigned> patterns;
  for (std::size_t first = 0; first < rows.size(); first += group) {
    unsigned pattern = 0;
    for (std::size_t i = 0; i < group; ++i) pattern |= static_cast<unsigned>(rows[first + i] != 0) << i;
    ASSERT_EQ(std::popcount(pattern), group / 2) << first;
    patterns.insert(pattern);
  }
  EXPECT_EQ(patterns.size(), group == 2 ? 2U : 6U);
}

TEST_P(SparseOperand, CountsTwiceTheWorkOfAsManyDenseInstructions) {
  for (const auto instruction : {TensorInstruction::mma, TensorInstruction::wgmma}) {
    EXPECT_EQ(tensor_kernel(GetParam(), instruction, 1).operations_per_round,
              2 * tensor_kernel(dense_twin(GetParam()), instruction, 1).operations_per_round);
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, SparseOperand, testing::ValuesIn(core::sparse_metrics), format_name);

class SparseKernel : public WithGpu, public testing::WithParamInterface<core::Metric> {};

TEST_P(SparseKernel, FailsAgainstOtherPositions) {
  for (const auto instruction : {TensorInstruction::mma, TensorInstruction::wgmma}) {
    RoundKernel kernel = tensor_kernel(GetParam(), instruction, 1);
    const auto run_and_check = [&] {
      const auto workload = make_rounds(*context, kernel, core::Data::random);
      workload->stage();
      workload->run(2);
      workload->check();
    };
    try {
      run_and_check();
    } catch (const measure::CannotRun& error) {
      GTEST_SKIP() << error.what();
    }
    kernel.reference = [right = kernel.reference,
                        words = kernel.position_bytes / 8](std::span<const std::uint64_t> operands) {
      std::vector<std::uint64_t> moved(operands.begin(), operands.end());
      std::ranges::reverse(std::span(moved).last(words));
      return right(moved);
    };
    EXPECT_THROW(run_and_check(), measure::WrongResult) << kernel.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, SparseKernel, testing::ValuesIn(core::sparse_metrics), format_name);

}  // namespace
}  // namespace truepeak::cuda
