#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "backends/cuda/context.hpp"
#include "backends/cuda/device/numbers.hpp"
#include "backends/cuda/device/rounds.hpp"
#include "measure/workload.hpp"

namespace truepeak::cuda {

// A kernel that keeps the contract of device/rounds.hpp.
struct RoundKernel {
  const char* image = nullptr;
  std::string name;
  std::string instruction;
  int blocks_per_sm = 1;
  std::uint32_t passes = 1;
  double operations_per_round = 0;
  Element operand = Element::fp32;
  double operand_deviation = 1;
  std::size_t operand_bytes = 0;
  std::size_t position_bytes = 0;  // the last of those, which say where a sparse matrix has its values
  Element result = Element::fp32;
  std::size_t results_per_thread = 0;
  // The right results of one round, thread after thread, and the error allowed in any of them, as a
  // share of their root mean square.
  std::function<std::vector<double>(std::span<const std::uint64_t> operands)> reference;
  double tolerance = 0;
};

// One turn of the FMA kernels' map, rounded as they round it.
double square_and_add(Element element, double x, double term);

RoundKernel fma_kernel(Element element, std::uint32_t passes);

enum class TensorInstruction { mma, wgmma };

// Those that tensor_kernel() takes.
std::vector<core::Metric> tensor_kernel_metrics();

// `passes` is a wish: wgmma always makes one, and short accumulators allow only a few.
RoundKernel tensor_kernel(core::Metric metric, TensorInstruction instruction, std::uint32_t passes);

// The passes that make a round long enough to hide its bookkeeping, and no longer, since the last
// rounds of a launch leave some SMs idle.
std::uint32_t passes_for(const core::Board& board, core::Metric metric, double operations_per_pass);

// A sparse matrix's positions are random with any fill.
std::vector<std::uint64_t> operands_for(const RoundKernel& kernel, Fill fill, std::uint64_t seed);

std::unique_ptr<measure::Workload> make_rounds(Context& context, RoundKernel kernel, core::Data data);

}  // namespace truepeak::cuda
