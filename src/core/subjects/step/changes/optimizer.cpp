// Replaces an optimizer's many kernels by its fused one.

#include <fmt/format.h>

#include <algorithm>

#include "core/subjects/step/changes/changes.hpp"

namespace truepeak::core {
namespace {

// The fused kernels' arithmetic keeps them at this share of the bandwidth on an H100.
constexpr double fused_optimizer_share = 0.8;
constexpr double tensors_a_launch = 30;
constexpr double host_share_left = 0.1;
constexpr double optimizer_error = 0.15;

// An optimizer that PyTorch has a fused kernel for.
struct Formula {
  std::string_view optimizer;
  std::string_view once_a_weight;  // the operation that runs once over all the weights
  double passes_of_that;
  double fused_passes;  // Adam reads the weights, the gradients and two averages, and writes three of them
};

constexpr auto formulas = std::to_array<Formula>({
    {"Adam", "addcdiv_", 4, 7},
    {"AdamW", "addcdiv_", 4, 7},
    {"SGD", "mul_", 2, 5},  // with momentum
    {"SGD", "add_", 3, 3},
});

double bytes_of_weights(const CostModel& model, const std::vector<Call*>& calls, const Formula& formula) {
  double bytes = 0;
  for (const Call* call : calls) {
    if (call->origin->optimizer != formula.optimizer || !call->name().ends_with(formula.once_a_weight)) continue;
    const auto* traffic = call->demand.as<Traffic>();
    // Without shapes, it is taken to have run at the full bandwidth.
    bytes += traffic != nullptr ? traffic->elements * traffic->width
                                : call->seconds * model.bandwidth() / formula.passes_of_that;
  }
  return bytes;
}

}  // namespace

std::optional<Applied> fuse_optimizer(const Setting& setting, Plan& plan) {
  std::vector<Call*> calls;
  for (Call& call : plan.calls) {
    if (call.phase() != Phase::optimizer || call.kind != OperationKind::memory) continue;
    if (has_any(call.name(), {"_fused_", "triton_"})) return std::nullopt;
    calls.push_back(&call);
  }
  const auto* formula = std::ranges::find_if(
      formulas, [&](const Formula& each) { return bytes_of_weights(*setting.model, calls, each) > 0; });
  double before = 0;
  double launches = 0;
  double moved = 0;
  for (const Call* call : calls) {
    before += call->seconds;
    launches += call->launches;
    moved += call->demand.bytes();
  }
  if (formula == formulas.end() || before == 0) return std::nullopt;
  const double needed = bytes_of_weights(*setting.model, calls, *formula) * formula->fused_passes;
  const double after = std::min(before, needed / setting.model->bandwidth() / fused_optimizer_share);
  for (Call* call : calls) {
    call->retime(call->seconds * after / before);
    if (auto* traffic = call->demand.as<Traffic>(); traffic != nullptr && moved > needed) {
      traffic->read *= needed / moved;
      traffic->written *= needed / moved;
    }
    const bool loops = call->family != Family::lists;
    call->launches /= loops ? tensors_a_launch : formula->fused_passes;
    call->host_share *= loops ? host_share_left : 1.0 / 2;
  }
  return Applied{
      .cause = Cause::unfused,
      .title = fmt::format("Fuse the optimizer ({:.0f} kernels)", launches),
      .advice =
          "The optimizer goes over all the weights once for each term of its formula. Its fused version does so once.",
      .code = fmt::format("torch.optim.{}(model.parameters(), fused=True)", formula->optimizer),
      .error = optimizer_error};
}

}  // namespace truepeak::core
