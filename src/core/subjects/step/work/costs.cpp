#include "core/subjects/step/work/costs.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/catalog/typical.hpp"
#include "core/models/multiply.hpp"
#include "core/models/timing.hpp"
#include "core/models/usual_clock.hpp"

namespace truepeak::core {
namespace {

// As a trace times kernels, without the gap between them.
constexpr double small_kernel_seconds = 1.5e-6;
constexpr double library_kernel_seconds = 2.7e-6;
// A kernel finds about this much of the L2 cache filled with what the kernel before it wrote.
constexpr double warm_l2_share = 0.3;
constexpr double usual_slowness = 1.4;  // of a step's kernels, over their time at the peaks
constexpr double misaligned_slowness = 6;
constexpr double large_multiply_seconds = 50e-6;

}  // namespace

CostModel::CostModel(const Board& board, const Plan& plan, double step_seconds, std::optional<double> read_mhz)
    : board_(board),
      bandwidth_(peak(board, Metric::memory_copy).value() * typical(board, "memory.copy").value().usual),
      cache_rate_(l2_rate(board)),
      plain_mhz_(board.boost_mhz * typical(board, "light_clock").value().usual) {
  // The calls count with a rough model of their time, so that a slow one does not change what it is held to.
  double tensor_seconds = 0;
  double modelled = 0;
  double rest = step_seconds;
  for (const Call& call : plan.calls) {
    if (!call.demand.is_known() || !call.exists()) continue;
    const Metric metric = arithmetic_on(board, call.demand.arithmetic.value_or(Metric::fp32));
    const double at_peak = call.demand.flops() / peak(board, metric).value();
    if (has_tensor_rating(metric)) tensor_seconds += at_peak;
    const auto* product = call.demand.as<MatrixProduct>();
    const bool misaligned = product != nullptr && needs_narrow_loads(metric, product->alignment);
    modelled +=
        std::max(at_peak, call.demand.bytes() / bandwidth_) * (misaligned ? misaligned_slowness : usual_slowness);
    rest -= call.seconds;
  }
  tensor_mhz_ = mixed_work_clock_mhz(board, tensor_seconds > 0 ? tensor_seconds / (modelled + std::max(0.0, rest)) : 0);
  for (double* clock : {&tensor_mhz_, &plain_mhz_}) *clock = std::min(*clock, read_mhz.value_or(*clock));
}

double CostModel::streaming_seconds(double bytes) const {
  const double cached = std::min(bytes, warm_l2_share * board_.l2_mb.value_or(0) * mebibyte);
  return cached / cache_rate_ + (bytes - cached) / bandwidth_;
}

double CostModel::multiply_rate(Metric metric) const {
  return board_.sms * board_.rates.dense.at(metric) * clock_mhz(metric) * mega *
         typical(board_, multiply_id(metric)).value().usual;
}

Cost CostModel::product_cost(const Demand& demand, Metric metric) const {
  const double clock = clock_mhz(metric);
  const double at_own_peak = demand.flops() / peak(board_, metric).value();
  const double at_clock = at_own_peak * rated_clock_mhz(board_, metric) / clock;
  const double streaming = demand.bytes() / bandwidth_;
  double computing = 0;
  double with_memory = 0;
  Cost cost{.at_peak = std::min(at_own_peak, demand.flops() / peak(board_, mfu_metric(board_)).value()),
            .clock = at_clock - at_own_peak,
            .start = library_kernel_seconds};
  if (const auto* product = demand.as<MatrixProduct>()) {
    const Multiply multiply{board_, metric, clock, product->shape, product->batch, streaming, product->layout};
    computing = evenly_spread_seconds({board_, metric, clock, product->shape, product->batch, 0, product->layout});
    with_memory = evenly_spread_seconds(multiply);
    const double tiled = best_tiling(multiply, {}).seconds;
    cost.quantization = tiled - with_memory;
    // Rows that only miss a cache line cost little, and a program can seldom change them.
    const double as_stored = std::max(tiled, best_tiling(multiply, product->alignment).seconds);
    (needs_narrow_loads(metric, product->alignment) ? cost.alignment : cost.ceiling) = as_stored - tiled;
  } else if (const auto* convolution = demand.as<Convolution>()) {
    computing = convolution_seconds(board_, metric, clock, *convolution, 0);
    with_memory = convolution_seconds(board_, metric, clock, *convolution, streaming);
  } else if (const auto* attention = demand.as<Attention>()) {
    computing = attention_seconds(board_, metric, clock, *attention, 0);
    with_memory = attention_seconds(board_, metric, clock, *attention, streaming);
  }
  cost.precision = at_own_peak - cost.at_peak;
  cost.ceiling += computing - at_clock;
  cost.memory = with_memory - computing;
  return cost;
}

std::optional<Cost> CostModel::cost_of(const Demand& demand) const {
  if (demand.as<Traffic>() != nullptr)
    return Cost{.memory = streaming_seconds(demand.bytes()), .start = small_kernel_seconds};
  if (!demand.is_known() || !demand.arithmetic || demand.flops() <= 0) return std::nullopt;
  const Metric metric = arithmetic_on(board_, *demand.arithmetic);
  if (demand.as<Attention>() != nullptr) return product_cost(demand, metric);
  // The models are slow, and a step has few shapes.
  Key key{metric, demand.shape, demand.flops(), demand.bytes(), {}};
  if (const auto* product = demand.as<MatrixProduct>())
    std::get<4>(key) = {static_cast<int>(product->layout), product->alignment.input, product->alignment.output};
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  return known_[key] = product_cost(demand, metric);
}

std::optional<double> ratio_of_multiplies(const Plan& plan, const CostModel& model) {
  std::vector<std::pair<double, double>> ratios;  // and the model's seconds
  double left = 0;
  for (const Call& call : plan.calls) {
    const auto cost = call.kind == OperationKind::multiply ? model.cost_of(call.demand) : std::nullopt;
    if (!cost || cost->alignment > 0 || cost->total() < large_multiply_seconds || call.carried_over) continue;
    ratios.emplace_back(call.seconds / cost->total(), cost->total());
    left += cost->total() / 2;
  }
  std::ranges::sort(ratios);
  for (const auto& [ratio, seconds] : ratios) {
    left -= seconds;
    if (left <= 0) return ratio;
  }
  return std::nullopt;
}

bool can_model(const Board& board) { return peak(board, Metric::fp32) && peak(board, Metric::memory_copy); }

Metric arithmetic_on(const Board& board, Metric metric) {
  using enum Metric;
  if (metric == fp64 && peak(board, tensor_fp64)) return tensor_fp64;
  if (peak(board, metric)) return metric;
  if (metric == tensor_fp64 && peak(board, fp64)) return fp64;
  if (metric == tensor_fp4 && peak(board, tensor_fp8)) return tensor_fp8;
  return element_bytes(metric).input <= 2 && peak(board, tensor_fp16) ? tensor_fp16 : fp32;
}

Metric mfu_metric(const Board& board) { return arithmetic_on(board, Metric::tensor_bf16); }

}  // namespace truepeak::core
