// Prints the operations that the host counts for one pass of one block of each compute kernel, so that a
// test can compare them with the disassembly.

#include <fmt/core.h>

#include "backends/cuda/bench/round_workload.hpp"

int main() {  // NOLINT(bugprone-exception-escape): the test then fails, as it should
  using namespace truepeak;
  const auto print = [](const cuda::RoundKernel& kernel) {
    fmt::print("{} {:.0f}\n", kernel.name, kernel.operations_per_round);
  };
  for (const auto element : {cuda::Element::fp64, cuda::Element::fp32, cuda::Element::fp16})
    print(cuda::fma_kernel(element, 1));
  for (const core::Metric metric : cuda::tensor_kernel_metrics()) {
    print(cuda::tensor_kernel(metric, cuda::TensorInstruction::mma, 1));
    print(cuda::tensor_kernel(metric, cuda::TensorInstruction::wgmma, 1));
  }
}
