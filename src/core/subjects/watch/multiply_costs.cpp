#include "core/subjects/watch/multiply_costs.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/evidence/experiments.hpp"
#include "core/ledger/policy.hpp"
#include "core/models/timing.hpp"
#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {
namespace {

// A smaller loss, as a share of a call's time, is within the model's error.
constexpr double cause_named_above = 0.05;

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
  const double in_tf32 = has_tf32 ? time_in(Metric::tensor_tf32).ceiling_seconds : time.ceiling_seconds;
  const std::array<std::pair<Cause, double>, 4> losses{
      {{Cause::precision, std::max(0.0, time.ceiling_seconds - in_tf32)},
       {Cause::alignment, time.with_misalignment_seconds - time.whole_waves_seconds},
       {Cause::quantization, std::max(0.0, time.whole_waves_seconds - time.ceiling_seconds)},
       {Cause::launch_overhead, time.total_seconds - time.default_kernel_seconds}}};
  double lost = 0;
  for (const auto& [cause, seconds] : losses) lost += seconds;
  const auto calls = static_cast<double>(multiply.calls);
  MultiplyCost cost{multiply, calls * time.total_seconds, calls * lost};
  if (lost > cause_named_above * time.total_seconds)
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

std::optional<Misalignment> price_multiplies(WatchRun& run) {
  if (!run.command || !run.command->multiplies || run.devices.empty()) return std::nullopt;
  std::vector<MultiplyCost>& costs = *run.command->multiplies;
  // The log does not say on which GPU a multiply ran, so all are priced on the first that worked.
  const WatchedGpu* first = &run.devices.front();
  double kernel_seconds = 0;
  for (const WatchedGpu& gpu : run.devices) {
    if (merged(working_part(gpu.timeline)).seconds == 0) continue;
    if (kernel_seconds == 0) first = &gpu;
    const Interval whole = merged(gpu.timeline);
    kernel_seconds += whole.running() * whole.seconds;
  }
  price(costs, identify(first->device), merged(working_part(first->timeline)).clock(), kernel_seconds);

  double lost = 0;
  double misaligned = 0;
  double all = 0;
  for (const MultiplyCost& cost : costs) {
    all += cost.seconds;
    if (cost.cause != Cause::alignment) continue;
    lost += cost.lost_seconds;
    misaligned += cost.seconds;
  }
  if (kernel_seconds == 0 || lost < policy::advise_above * kernel_seconds) return std::nullopt;
  return Misalignment{lost / kernel_seconds, misaligned / kernel_seconds, all / kernel_seconds,
                      *std::ranges::find(costs, Cause::alignment, &MultiplyCost::cause)};
}

std::string alignment_remedy(const LoggedMultiply& multiply) {
  const Shape padded = padded_shape(work_in(multiply), multiply.metric);
  return padded == multiply.shape ? "align the matrices and their leading dimensions to 128 bytes"
                                  : "pad to " + to_string(padded);
}

}  // namespace truepeak::core
