#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "backends/cuda/bench/round_workload.hpp"
#include "backends/cuda/bench/sparse_operand.hpp"
#include "backends/cuda/bench/tensor_kernel.hpp"
#include "backends/cuda/workloads.hpp"

extern "C" const char truepeak_tensor_mma_fatbin[];
extern "C" const char truepeak_tensor_sparse_mma_fatbin[];
extern "C" const char truepeak_tensor_sparse_wgmma_fatbin[];
extern "C" const char truepeak_tensor_wgmma_fatbin[];

namespace truepeak::cuda {
namespace {

using core::Metric;

struct TensorFormat {
  const char* suffix;
  Metric metric;
  Element operand;
  Element result;
  std::uint32_t most_passes;
  double tolerance;
};

// FP16 accumulators have 11 bits, and FP8 multiplies keep only about 14 of their FP32 accumulator's,
// so their rounds stay short enough for the errors to remain small.
constexpr std::uint32_t many_passes = 1024;
constexpr TensorFormat tensor_formats[] = {
    {"fp64", Metric::tensor_fp64, Element::fp64, Element::fp64, many_passes, 1e-11},
    {"tf32", Metric::tensor_tf32, Element::tf32, Element::fp32, many_passes, 2e-3},
    {"bf16", Metric::tensor_bf16, Element::bf16, Element::fp32, many_passes, 2e-3},
    {"fp16", Metric::tensor_fp16, Element::fp16, Element::fp32, many_passes, 2e-3},
    {"fp16_acc16", Metric::tensor_fp16_acc16, Element::fp16, Element::fp16, 4, 0.2},
    {"fp8", Metric::tensor_fp8, Element::fp8, Element::fp32, 4, 0.2},
    {"fp8_acc16", Metric::tensor_fp8_acc16, Element::fp8, Element::fp16, 4, 0.2},
    {"int8", Metric::tensor_int8, Element::int8, Element::int32, many_passes, 0},
};

// The kernels that share an instruction.
struct TensorFamily {
  const char* image;
  const char* prefix;
  const char* instruction;
  TensorTile tile;
};

TensorFamily family_of(TensorInstruction instruction, bool sparse) {
  if (instruction == TensorInstruction::wgmma) {
    return sparse ? TensorFamily{truepeak_tensor_sparse_wgmma_fatbin, "wgmma_sparse", "wgmma.sp", sparse_wgmma_tile}
                  : TensorFamily{truepeak_tensor_wgmma_fatbin, "wgmma", "wgmma", wgmma_tile};
  }
  return sparse ? TensorFamily{truepeak_tensor_sparse_mma_fatbin, "mma_sparse", "mma.sp", sparse_mma_tile}
                : TensorFamily{truepeak_tensor_mma_fatbin, "mma", "mma.sync", mma_tile};
}

// With the zeros of a sparse matrix.
std::size_t row_length(TensorTile tile, Element operand) {
  return static_cast<std::size_t>(tile.b_row_bytes * 8 / bits_of(operand));
}

// `sweeps` times A Bᵀ, in the order in which the threads hold it.
std::vector<double> tensor_reference(TensorTile tile, Element operand, double sweeps,
                                     std::span<const std::uint64_t> operands) {
  const std::size_t k = row_length(tile, operand);
  const auto columns = static_cast<std::size_t>(tile.columns);
  const auto rows_from = [&](int offset, std::size_t count) {
    std::vector<double> rows(count * k);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = element_at(operand, operands.data() + offset / 8, i);
    return rows;
  };
  const auto a_rows = tile.sparse ? expanded_rows(tile, operand, operands) : rows_from(0, tensor_rows);
  const auto b_rows = rows_from(tile.b_offset, columns);

  std::vector<double> results;
  for (std::size_t thread = 0; thread < round_threads; ++thread) {
    for (std::size_t i = 0; i < columns / 2; ++i) {
      const double* a = &a_rows[(thread / 32 * 16 + thread % 32 / 4 + i % 4 / 2 * 8) * k];
      const double* b = &b_rows[(i / 4 * 8 + thread % 4 * 2 + i % 2) * k];
      results.push_back(sweeps * std::inner_product(a, a + k, b, 0.0));
    }
  }
  return results;
}

// Throws CannotRun where the peak takes an instruction that we have had no hardware to test.
TensorInstruction instruction_for(const std::string& capability, const measure::Benchmark& benchmark) {
  const auto rely_on_library = [&](std::string_view needed) {
    throw measure::CannotRun(
        fmt::format("its peak needs {}, which none of truepeak's kernels uses{}", needed,
                    is_sparse(benchmark.metric.value()) ? "" : "; the gemm results stand in for it"));
  };
  if (benchmark.metric == Metric::tensor_fp64) return TensorInstruction::mma;
  if (capability == "9.0") return TensorInstruction::wgmma;
  if (capability == "7.0" || capability == "7.2") rely_on_library("Volta's own form of mma.sync");
  if (capability.starts_with("10.") || capability.starts_with("11.")) rely_on_library("tcgen05");
  if (benchmark.metric == Metric::tensor_fp4) rely_on_library("block-scaled mma.sync");
  if (capability != "7.5" && !capability.starts_with("8.") && !capability.starts_with("12.")) {
    rely_on_library("the instructions of a newer architecture");
  }
  return TensorInstruction::mma;
}

}  // namespace

std::vector<Metric> tensor_kernel_metrics() {
  std::vector<Metric> metrics(core::sparse_metrics.begin(), core::sparse_metrics.end());
  for (const TensorFormat& format : tensor_formats) metrics.push_back(format.metric);
  return metrics;
}

RoundKernel tensor_kernel(Metric metric, TensorInstruction instruction, std::uint32_t passes) {
  const TensorFormat& format = *std::ranges::find(tensor_formats, dense_twin(metric), &TensorFormat::metric);
  const TensorFamily family = family_of(instruction, is_sparse(metric));
  const bool warpgroup = instruction == TensorInstruction::wgmma;
  const TensorTile tile = family.tile;
  passes = warpgroup ? 1 : std::min(passes, format.most_passes);
  const double sweeps = static_cast<double>(passes) * tile.sweeps;
  return {.image = family.image,
          .name = fmt::format("{}_{}", family.prefix, format.suffix),
          .instruction = family.instruction,
          // One block multiplies while another adds up its checksum.
          .blocks_per_sm = warpgroup ? 2 : 4,
          .passes = passes,
          .operations_per_round =
              2 * sweeps * tensor_rows * tile.columns * static_cast<double>(row_length(tile, format.operand)),
          .operand = format.operand,
          .operand_deviation = usual_deviation(format.operand),
          .operand_bytes = static_cast<std::size_t>(tile.bytes),
          .position_bytes = static_cast<std::size_t>(tile.bytes - tile.positions_offset),
          .result = format.result,
          .results_per_thread = static_cast<std::size_t>(tile.columns / 2),
          .reference =
              [=](std::span<const std::uint64_t> operands) {
                return tensor_reference(tile, format.operand, sweeps, operands);
              },
          .tolerance = format.tolerance};
}

std::unique_ptr<measure::Workload> make_tensor(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  const Metric metric = benchmark.metric.value();
  const TensorInstruction instruction = instruction_for(context.gpu().capability, benchmark);
  const std::uint32_t passes =
      passes_for(context.board(), metric, tensor_kernel(metric, instruction, 1).operations_per_round);
  return make_rounds(context, tensor_kernel(metric, instruction, passes), data);
}

}  // namespace truepeak::cuda
