// Stores images with their channels last, as tensor cores' convolutions need them.

#include <fmt/format.h>

#include <algorithm>

#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/tensors.hpp"

namespace truepeak::core {
namespace {

// Shares of the bandwidth that PyTorch's kernels reach, measured with the programs of bench/profile/fitting.py.
constexpr double relayout_share = 0.75;
constexpr double batch_norm_share = 0.65;
constexpr double depthwise_share = 0.8;
constexpr double layout_error = 0.2;

const TracedArgument* image_of(const Call& call) {
  if (call.origin == nullptr) return nullptr;
  const auto image = std::ranges::find_if(call.origin->arguments, [](const TracedArgument& tensor) { return tensor.sizes.size() == 4; });
  return image == call.origin->arguments.end() ? nullptr : &*image;
}

bool has_channels_first(const Call& call) {
  const TracedArgument* image = image_of(call);
  if (image != nullptr && !image->strides.empty()) return !is_channels_last(*image) && image->sizes[2] * image->sizes[3] > 1;
  return call.relayout_seconds > 0 || !has_any(call.kernel->full, {"nhwc", "NHWC", "channels_last"});
}

}  // namespace

double relayout_seconds_for(const CostModel& model, const Call& call) {
  const auto* convolution = call.demand.as<Convolution>();
  if (convolution == nullptr || convolution->is_depthwise() || !has_channels_first(call) || call.relaid) return 0;
  // With one tap it is a plain multiply, in either layout, except for the gradient of the weights.
  const double share = convolution->taps > 1 ? 1 : convolution->passes > 1 ? 1.0 / 2 : 0;
  return 2 * share * call.demand.bytes() / model.bandwidth() / relayout_share;
}

std::optional<double> seconds_with_channels_last(const CostModel& model, const Call& call) {
  if (!call.exists() || call.relaid) return std::nullopt;
  if (call.kernel->role == KernelRole::relayout) return 0;
  const auto cost = model.cost_of(call.demand);
  if (call.kind == OperationKind::convolution && has_channels_first(call)) {
    const double own = call.seconds - call.relayout_seconds;
    const auto* convolution = call.demand.as<Convolution>();
    if (cost && convolution != nullptr && convolution->is_depthwise()) return cost->total() / depthwise_share;
    return call.relayout_seconds > 0 ? std::optional(own) : std::nullopt;
  }
  if (call.family == Family::batch_norm && cost && image_of(call) != nullptr && has_channels_first(call))
    return cost->start + cost->memory / batch_norm_share;
  return std::nullopt;
}

std::optional<Applied> put_channels_last(const Setting& setting, Plan& plan) {
  const CostModel& model = *setting.model;
  const auto gains = [&](const Call& call) {
    return call.kind == OperationKind::convolution && has_tensor_rating(call.demand.arithmetic.value_or(Metric::fp32)) && has_channels_first(call);
  };
  const auto convolutions = static_cast<std::size_t>(std::ranges::count_if(plan.calls, gains));
  if (convolutions == 0) return std::nullopt;
  for (Call& call : plan.calls) {
    if (const auto seconds = seconds_with_channels_last(model, call)) {
      if (call.relayout_seconds > 0) call.launches = std::max(1.0, call.launches / 3);
      call.retime(*seconds);
      call.relayout_seconds = 0;
    }
    call.relaid = true;
  }
  return Applied{.cause = Cause::layout,
                 .title = fmt::format("Put the channels last ({})", counted(convolutions, "convolution", "convolutions")),
                 .advice = "Tensor cores need the channels of each pixel side by side, so the images are reordered before and after each convolution. Store the model and its input in that order.",
                 .code = "model = model.to(memory_format=torch.channels_last)\nimages = images.to(memory_format=torch.channels_last)",
                 .error = layout_error};
}

}  // namespace truepeak::core
