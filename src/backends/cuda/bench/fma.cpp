#include "backends/cuda/bench/fma.hpp"

#include <cmath>

#include "backends/cuda/bench/fma_kernel.hpp"

extern "C" const char truepeak_fma_fatbin[];

namespace truepeak::cuda {
namespace {

struct FmaFormat {
  const char* kernel;
  FmaLoop loop;
  std::size_t values_per_register;
  int blocks_per_sm;
  double tolerance;  // leaves room for a C library whose fma() rounds twice
};

FmaFormat format_of(Element element) {
  if (element == Element::fp64) return {"fma_fp64", fma_fp64_loop, 1, 4, 1e-11};
  if (element == Element::fp32) return {"fma_fp32", fma_fp32_loop, 1, 4, 1e-3};
  return {"fma_fp16", fma_fp16_loop, 2, 6, 0};
}

template <typename Fma>
std::vector<double> rotate_lanes(Element element, std::uint32_t passes, std::span<const std::uint64_t> operands,
                                 Fma fma) {
  const FmaFormat format = format_of(element);
  const auto registers = static_cast<std::size_t>(format.loop.registers);
  const std::size_t per_lane = registers * format.values_per_register;
  std::vector<double> results(round_threads * per_lane);
  std::vector<double> point(registers);
  for (std::size_t chain = 0; chain < fma_lanes * format.values_per_register; ++chain) {
    const std::size_t first = chain / format.values_per_register * per_lane + chain % format.values_per_register;
    for (std::size_t i = 0; i < registers; ++i)
      point[i] = element_at(element, operands.data(), first + i * format.values_per_register);
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
      for (int turn = 0; turn < format.loop.turns; ++turn) rotate_pairs(point.data(), format.loop.registers, turn, fma);
    }
    for (std::size_t i = 0; i < registers; ++i) results[first + i * format.values_per_register] = point[i];
  }
  // Every warp starts from the same rows.
  for (std::size_t i = fma_lanes * per_lane; i < results.size(); ++i) results[i] = results[i - fma_lanes * per_lane];
  return results;
}

double to_fp16(double value) { return decode(Element::fp16, encode(Element::fp16, value)); }

std::vector<double> fma_reference(Element element, std::uint32_t passes, std::span<const std::uint64_t> operands) {
  if (element == Element::fp64) {
    return rotate_lanes(element, passes, operands,
                        [](double factor, double a, double b) { return std::fma(factor, a, b); });
  }
  if (element == Element::fp32) {
    return rotate_lanes(element, passes, operands, [](double factor, double a, double b) -> double {
      return std::fma(static_cast<float>(factor), static_cast<float>(a), static_cast<float>(b));
    });
  }
  // A double holds this product and sum exactly, so there is one rounding, as on the GPU.
  return rotate_lanes(element, passes, operands,
                      [outer = to_fp16(outer_shear), inner = to_fp16(inner_shear)](double factor, double a, double b) {
                        return to_fp16((factor == outer_shear ? outer : inner) * a + b);
                      });
}

}  // namespace

RoundKernel fma_kernel(Element element, std::uint32_t passes) {
  const FmaFormat format = format_of(element);
  const std::size_t values = static_cast<std::size_t>(format.loop.registers) * format.values_per_register;
  const double rotations = static_cast<double>(values) / 2 * format.loop.turns * passes;
  return {
      .image = truepeak_fma_fatbin,
      .name = format.kernel,
      .instruction = "fma",
      .blocks_per_sm = format.blocks_per_sm,
      .passes = passes,
      .operations_per_round = 2 * shears_per_rotation * rotations * round_threads,
      .operand = element,
      .operand_bytes = fma_lanes * values * static_cast<std::size_t>(bits_of(element)) / 8,
      .result = element,
      .results_per_thread = values,
      .reference = [=](std::span<const std::uint64_t> operands) { return fma_reference(element, passes, operands); },
      .tolerance = format.tolerance};
}

std::unique_ptr<measure::Workload> make_fma(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  const core::Metric metric = benchmark.metric.value();
  const Element element = metric == core::Metric::fp64   ? Element::fp64
                          : metric == core::Metric::fp32 ? Element::fp32
                                                         : Element::fp16;
  const std::uint32_t passes = passes_for(context.board(), metric, fma_kernel(element, 1).operations_per_round);
  return std::make_unique<RoundWorkload>(context, fma_kernel(element, passes), data);
}

}  // namespace truepeak::cuda
