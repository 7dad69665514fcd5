#include "core/subjects/step/losses.hpp"

#include <algorithm>
#include <cmath>

#include "core/subjects/step/board_state.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/changes/fusion.hpp"
#include "core/subjects/step/changes/plain_attention.hpp"

namespace truepeak::core {
namespace {

// The model is seldom this far off, so a kernel is called slow only beyond it. A smaller miss stays unexplained.
constexpr double slow_above = 1.3;
// A call that is this much faster than its model did not do all that its arguments suggest, as when it reads a few rows
// of a table.
constexpr double unlike_its_arguments_below = 0.4;

// The share of each call's traffic that fusing would spare.
std::vector<double> unfused_shares(const Plan& plan, const Setting& setting) {
  std::vector<double> shares(plan.calls.size());
  const auto bytes = fuse_chains(plan);
  Plan with_fused_optimizer = plan;
  fuse_optimizer(setting, with_fused_optimizer);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double own = plan.calls[i].demand.bytes();
    if (const auto fused = bytes[i]; fused && own > 0) shares[i] = std::max(0.0, 1 - fused->bytes / own);
    if (with_fused_optimizer.calls[i].changed && own > 0)
      shares[i] = std::max(0.0, 1 - with_fused_optimizer.calls[i].demand.bytes() / own);
  }
  for (const PlainAttention& attention : find_plain_attention(plan))
    for (const std::size_t index : attention.calls) shares[index] = 1;
  return shares;
}

CallLosses judged(const CostModel& model, const Call& call, const Cost& cost, double unfused_share,
                  double board_ratio) {
  using enum Cause;
  const double spared = unfused_share * (cost.memory + (call.is_product() ? 0 : cost.start));
  CallLosses losses{cost.at_peak,
                    {{precision, cost.precision},
                     {clock, cost.clock},
                     {practical_ceiling, cost.ceiling},
                     {memory_bound, cost.memory * (1 - unfused_share)},
                     {launch_overhead, cost.start + cost.memory * unfused_share - spared},
                     {quantization, cost.quantization},
                     {alignment, cost.alignment},
                     {unfused, spared}},
                    cost.attainable()};
  double over = call.seconds - cost.total();
  if (const auto relaid = seconds_with_channels_last(model, call)) {
    losses.seconds[layout] = std::max(call.relayout_seconds, call.seconds - std::max(*relaid, cost.total()));
    over -= losses.seconds[layout];
  }
  // What slows every multiply alike is not the fault of a kernel.
  const double expected = cost.total() * board_ratio;
  if (cost.total() + over > slow_above * expected) {
    const double slow = cost.total() + over - expected;
    // A slow kernel that fusing would remove costs all its time.
    losses.seconds[unfused] += call.is_product() ? 0 : slow * unfused_share;
    losses.seconds[cost.alignment > 0 ? alignment : slow_kernel] +=
        call.is_product() ? slow : slow * (1 - unfused_share);
    over -= slow;
  }
  losses.seconds[unexplained] = over;
  return losses;
}

CallLosses unmodelled(const Call& call) {
  if (call.kind == OperationKind::communication) return {.seconds = {{Cause::communication, call.seconds}}};
  if (call.kind == OperationKind::transfer) return {.seconds = {{Cause::transfers, call.seconds}}};
  return {.seconds = {{Cause::layout, call.relayout_seconds}, {Cause::unjudged, call.seconds - call.relayout_seconds}}};
}

}  // namespace

std::vector<CallLosses> losses_of(const StepSample& sample, const Plan& plan, const CostModel* model) {
  std::vector<CallLosses> losses;
  if (model == nullptr) {
    std::ranges::transform(plan.calls, std::back_inserter(losses), unmodelled);
    return losses;
  }
  // Any kernel may have been interrupted by another process, which does not make it a slow one.
  const double board_ratio =
      takes_turns(sample) ? HUGE_VAL : std::max(1.0, ratio_of_multiplies(plan, *model).value_or(1));
  const std::vector<double> shares = unfused_shares(plan, {sample, model});
  for (std::size_t i = 0; i < plan.calls.size(); ++i) {
    const Call& call = plan.calls[i];
    const auto cost = call.carried_over ? std::nullopt : model->cost_of(call.demand);
    const bool believable =
        cost && (call.is_product() || call.seconds + 2 * cost->start > unlike_its_arguments_below * cost->total());
    losses.push_back(believable ? judged(*model, call, *cost, shares[i], board_ratio) : unmodelled(call));
  }
  return losses;
}

}  // namespace truepeak::core
