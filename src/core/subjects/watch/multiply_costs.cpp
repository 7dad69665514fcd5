#include "core/subjects/watch/multiply_costs.hpp"

#include <algorithm>
#include <numeric>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/experiments.hpp"
#include "core/models/timing.hpp"

namespace truepeak::core {
namespace {

Work work_in(const LoggedMultiply& multiply) {
  return {.shape = multiply.shape,
          .batch = multiply.batch,
          .layout = multiply.layout,
          .alignment_bytes = multiply.alignment_bytes};
}

MultiplyCost cost_of(const LoggedMultiply& multiply, const Board& board, std::optional<double> clock_mhz) {
  const auto time_in = [&](Metric metric) {
    return timing_of(board, metric, work_in(multiply), clock_mhz.value_or(rated_clock_mhz(board, metric)),
                     typical(board, multiply_id(metric)).value_or(Typical{}).usual)
        .value();
  };
  const bool fp64_on_tensor_cores = multiply.metric == Metric::fp64 && peak(board, Metric::tensor_fp64);
  const Metric metric = fp64_on_tensor_cores ? Metric::tensor_fp64 : multiply.metric;
  if (!peak(board, metric)) return {multiply};
  const Timing time = time_in(metric);
  const bool has_tf32 = metric == Metric::fp32 && peak(board, Metric::tensor_tf32);
  const std::array<std::pair<Cause, double>, 4> losses{
      {{Cause::precision,
        has_tf32 ? std::max(0.0, time.ceiling_seconds - time_in(Metric::tensor_tf32).ceiling_seconds) : 0},
       {Cause::alignment, time.with_misalignment_seconds - time.whole_waves_seconds},
       {Cause::quantization, std::max(0.0, time.whole_waves_seconds - time.ceiling_seconds)},
       {Cause::launch_overhead, time.total_seconds - time.default_kernel_seconds}}};
  const double lost = std::accumulate(losses.begin(), losses.end(), 0.0,
                                      [](double sum, const auto& loss) { return sum + loss.second; });
  const auto calls = static_cast<double>(multiply.calls);
  MultiplyCost cost{multiply, calls * time.total_seconds, calls * lost};
  // Less is within the model's error.
  if (lost > 0.05 * time.total_seconds)
    cost.cause = std::ranges::max_element(losses, {}, &std::pair<Cause, double>::second)->first;
  return cost;
}

}  // namespace

void price(std::vector<MultiplyCost>& costs, const Board& board, std::optional<double> clock_mhz,
           double kernel_seconds) {
  double modelled = 0;
  for (MultiplyCost& cost : costs) {
    cost = cost_of(cost.multiply, board, clock_mhz);
    modelled += cost.seconds;
  }
  const double scale = kernel_seconds > 0 && modelled > kernel_seconds ? kernel_seconds / modelled : 1;
  for (MultiplyCost& cost : costs) {
    cost.seconds *= scale;
    cost.lost_seconds *= scale;
  }
  std::ranges::stable_sort(costs, std::greater<>{}, [](const MultiplyCost& cost) {
    return std::pair{cost.cause.has_value(), cost.lost_seconds};
  });
}

std::string alignment_remedy(const LoggedMultiply& multiply) {
  const Shape padded = padded_shape(work_in(multiply), multiply.metric);
  return padded == multiply.shape ? "align the matrices and their leading dimensions to 128 bytes"
                                  : "pad to " + to_string(padded);
}

}  // namespace truepeak::core
