#include <fmt/core.h>

#include "backends/cuda/bench/fma_kernel.hpp"
#include "backends/cuda/bench/round_workload.hpp"
#include "backends/cuda/workloads.hpp"

extern "C" const char truepeak_fma_fatbin[];

namespace truepeak::cuda {
namespace {

#if defined(__x86_64__)
using Quad = __float128;
#else
using Quad = long double;
#endif

std::vector<double> fma_reference(Element element, std::size_t per_thread, std::uint32_t passes,
                                  std::span<const std::uint64_t> operands) {
  const double term = decode(element, encode(element, fma_term));
  std::vector<double> rows(fma_lanes * per_thread);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = element_at(element, operands.data(), i);
  for (std::uint32_t turn = 0; turn < passes * fma_turns; ++turn) {
    for (double& x : rows) x = square_and_add(element, x, term);
  }
  std::vector<double> results;
  for (int warp = 0; warp < round_threads / fma_lanes; ++warp) results.insert(results.end(), rows.begin(), rows.end());
  return results;
}

}  // namespace

// The result must match to the bit, and MinGW's fma() rounds twice. In a type of over twice the width
// the square is exact, and so is the sum for all that can reach the final rounding.
double square_and_add(Element element, double x, double term) {
  if (element == Element::fp64) return static_cast<double>(Quad{x} * x + term);
  if (element == Element::fp32) return static_cast<float>(static_cast<long double>(x) * x + term);
  return decode(Element::fp16, encode(Element::fp16, x * x + term));
}

RoundKernel fma_kernel(Element element, std::uint32_t passes) {
  const std::size_t values = element == Element::fp16 ? 2 * fma_chains : fma_chains;
  return {.image = truepeak_fma_fatbin,
          .name = fmt::format("fma_fp{}", bits_of(element)),
          .instruction = "fma",
          .blocks_per_sm = element == Element::fp64 ? 4 : 8,
          .passes = passes,
          .operations_per_round = 2.0 * static_cast<double>(values) * fma_turns * passes * round_threads,
          .operand = element,
          .operand_deviation = fma_deviation,
          .operand_bytes = fma_lanes * values * static_cast<std::size_t>(bits_of(element)) / 8,
          .result = element,
          .results_per_thread = values,
          .reference =
              [=](std::span<const std::uint64_t> operands) { return fma_reference(element, values, passes, operands); },
          .tolerance = 0};
}

std::unique_ptr<measure::Workload> make_fma(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  const core::Metric metric = benchmark.metric.value();
  if (const auto fmas = benchmark.chosen.fmas) return make_intensity(context, metric, data, *fmas);
  const Element element = metric == core::Metric::fp64   ? Element::fp64
                          : metric == core::Metric::fp32 ? Element::fp32
                                                         : Element::fp16;
  const std::uint32_t passes = passes_for(context.board(), metric, fma_kernel(element, 1).operations_per_round);
  return make_rounds(context, fma_kernel(element, passes), data);
}

}  // namespace truepeak::cuda
