// What a check-up cannot show on a real GPU: that the kernels meant for other boards are right, and that
// each check fails on wrong work. With CUDA_FORCE_PTX_JIT=1, the kernels are Turing's.

#include <gtest/gtest.h>

#include "backends/cuda/bench/lt_multiply.hpp"
#include "backends/cuda/bench/patterns.hpp"
#include "backends/cuda/bench/round_workload.hpp"
#include "gpu/on_gpu.hpp"

namespace truepeak::cuda {
namespace {

using core::Metric;

class OnGpu : public WithGpu {
 protected:
  void run_and_check(const RoundKernel& kernel) {
    const auto workload = make_rounds(*context, kernel, core::Data::random);
    workload->stage();
    workload->run(3);
    workload->run(1);
    workload->check();
  }
};

class MmaKernel : public OnGpu, public testing::WithParamInterface<Metric> {};

TEST_P(MmaKernel, IsRightAndFailsWithHalfItsWork) {
  RoundKernel kernel = tensor_kernel(GetParam(), TensorInstruction::mma, 4);
  try {
    run_and_check(kernel);
  } catch (const measure::CannotRun& error) {
    GTEST_SKIP() << error.what();
  }
  kernel.passes /= 2;
  EXPECT_THROW(run_and_check(kernel), measure::WrongResult);
}

INSTANTIATE_TEST_SUITE_P(Formats, MmaKernel, testing::ValuesIn(tensor_kernel_metrics()),
                         [](const auto& each) { return tensor_kernel(each.param, TensorInstruction::mma, 1).name; });

TEST_F(OnGpu, FmaFailsWithOnePassMissing) {
  for (const Element element : {Element::fp64, Element::fp32, Element::fp16}) {
    RoundKernel kernel = fma_kernel(element, 20);
    run_and_check(kernel);
    --kernel.passes;
    EXPECT_THROW(run_and_check(kernel), measure::WrongResult) << kernel.name;
  }
}

TEST_F(OnGpu, ReadingFindsOneWrongByte) {
  constexpr std::uint64_t bytes = 16 * memory_granule;
  Patterns patterns(*context, bytes);
  Address buffer = 0;
  Address tally = 0;
  context->carve({{buffer, bytes}, {tally, Patterns::tally_bytes}});
  const Pattern pattern = fresh_pattern(core::Data::random);
  patterns.start_tally(tally);
  patterns.write(buffer, pattern);
  patterns.read(buffer, pattern);
  patterns.check_tally();

  flip_a_bit(buffer + bytes - 1);
  patterns.read(buffer, pattern);
  EXPECT_THROW(patterns.check_tally(), measure::WrongResult);
}

TEST_F(OnGpu, MultiplyFailsUnwrittenOrWithOneWrongElement) {
  const core::Shape shape{511, 255, 1023};
  constexpr std::uint64_t batch = 3;
  const GemmFormat& format = gemm_format("fp32");
  LtHandle handle;
  create(handle, cublaslt().cublasLtCreate);
  for (const core::Layout layout : {core::Layout::nt, core::Layout::nn, core::Layout::tn, core::Layout::tt}) {
    SCOPED_TRACE(id_of(layout));
    Matrices matrices(*context, {shape, batch, layout}, format.input, format.output, Fill::random);
    LtMultiply multiply(*context, handle.get(), format, {shape, batch, layout});
    multiply.use_scratch(matrices.stage(LtMultiply::scratch_bytes(format, shape)));
    EXPECT_THROW(static_cast<void>(matrices.check(format.tolerance)), measure::WrongResult);

    multiply.run(0, matrices);
    EXPECT_LT(matrices.check(format.tolerance), 1e-5);

    const Address last = matrices.c() + (batch * shape.m * shape.n - 1) * sizeof(float);
    context->upload<float>(last, std::array{context->download<float>(last, 1).front() + 1});
    EXPECT_THROW(static_cast<void>(matrices.check(format.tolerance)), measure::WrongResult);
  }
}

// For such shapes the library proposes kernels that split k many times, and round after each part.
TEST_F(OnGpu, EveryProposalStaysWellWithinItsTolerance) {
  LtHandle handle;
  create(handle, cublaslt().cublasLtCreate);
  for (const char* name : {"bf16", "fp16"}) {
    const GemmFormat& format = gemm_format(name);
    for (const core::Shape shape :
         {core::Shape{292, 1911, 5710}, {257, 259, 16383}, {256, 256, 65536}, {65, 67, 100001}}) {
      Matrices matrices(*context, {shape, 1, core::Layout::nt}, format.input, format.output, Fill::random);
      LtMultiply multiply(*context, handle.get(), format, {shape, 1, core::Layout::nt});
      for (std::size_t proposal = 0; proposal < multiply.algorithms(); ++proposal) {
        multiply.use_scratch(matrices.stage(LtMultiply::scratch_bytes(format, shape)));
        multiply.run(proposal, matrices);
        EXPECT_LT(matrices.check(1), 0.6 * multiply.tolerance(proposal))
            << name << " " << to_string(shape) << " " << proposal;
      }
    }
  }
}

}  // namespace
}  // namespace truepeak::cuda
