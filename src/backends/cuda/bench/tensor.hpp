#pragma once

#include "backends/cuda/bench/round_workload.hpp"

namespace truepeak::cuda {

enum class TensorInstruction { mma, wgmma };

// `passes` is a wish: wgmma always makes one, and short accumulators allow only a few.
RoundKernel tensor_kernel(core::Metric metric, TensorInstruction instruction, std::uint32_t passes);

std::unique_ptr<measure::Workload> make_tensor(Context& context, const measure::Benchmark& benchmark, core::Data data);

}  // namespace truepeak::cuda
