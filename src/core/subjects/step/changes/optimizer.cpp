// Replaces an optimizer's many kernels by its fused one.

#include <fmt/format.h>

#include <algorithm>

#include "core/subjects/step/changes/changes.hpp"

namespace truepeak::core {
namespace {

// Adam's kernel reads the weights, the gradients and two averages, and writes three of them. Its arithmetic keeps it
// at this share of the bandwidth on an H200.
constexpr double adam_passes = 7;
constexpr double momentum_passes = 5;
constexpr double fused_optimizer_share = 0.8;
constexpr double tensors_a_launch = 30;
constexpr double host_share_left = 0.1;
constexpr double optimizer_error = 0.15;

bool is_named(const Call& call, std::string_view operation) { return call.name().ends_with(operation); }

}  // namespace

std::optional<Applied> fuse_optimizer(const Setting& setting, Plan& plan) {
  std::vector<Call*> calls;
  for (Call& call : plan.calls) {
    if (call.phase() != Phase::optimizer || call.kind != OperationKind::memory) continue;
    if (has_any(call.name(), {"_fused_", "triton_"})) return std::nullopt;
    calls.push_back(&call);
  }
  if (calls.empty()) return std::nullopt;
  // PyTorch has fused kernels for these, and names the range after the optimizer.
  const std::string& optimizer = calls[0]->origin->optimizer;
  const bool adam = optimizer == "Adam" || optimizer == "AdamW";
  if (!adam && optimizer != "SGD") return std::nullopt;
  // One call updates each weight: addcdiv in Adam, and in SGD the one beside the update of its momentum.
  const bool momentum = std::ranges::any_of(calls, [](const Call* call) { return is_named(*call, "mul_"); });
  const std::string_view update = adam ? "addcdiv_" : momentum ? "mul_" : "add_";
  double before = 0;
  double bytes = 0;
  double launches = 0;
  double moved = 0;
  for (const Call* call : calls) {
    before += call->seconds;
    launches += call->launches;
    moved += call->demand.bytes();
    if (!is_named(*call, update)) continue;
    const auto* traffic = call->demand.as<Traffic>();
    // Without shapes, the update is taken to have run at the full bandwidth.
    bytes += traffic != nullptr ? traffic->elements * traffic->width : call->seconds * setting.model->bandwidth() / (adam ? 4 : 2);
  }
  if (bytes == 0 || before == 0) return std::nullopt;
  const double needed = bytes * (adam ? adam_passes : momentum ? momentum_passes : 3);
  const double after = std::min(before, needed / setting.model->bandwidth() / fused_optimizer_share);
  for (Call* call : calls) {
    call->retime(call->seconds * after / before);
    if (auto* traffic = call->demand.as<Traffic>(); traffic != nullptr && moved > needed) {
      traffic->read *= needed / moved;
      traffic->written *= needed / moved;
    }
    const bool loops = call->family != Family::lists;
    call->launches /= loops ? tensors_a_launch : adam_passes;
    call->host_share *= loops ? host_share_left : 1.0 / 2;
  }
  return Applied{.cause = Cause::unfused,
                 .title = fmt::format("Fuse the optimizer ({:.0f} kernels)", launches),
                 .advice = "The optimizer goes over all the weights once for each term of its formula. Its fused version does so once.",
                 .code = fmt::format("torch.optim.{}(model.parameters(), fused=True)", optimizer),
                 .error = optimizer_error};
}

}  // namespace truepeak::core
