// Stores images with their channels last, as tensor cores' convolutions need them.

#include <fmt/format.h>

#include <algorithm>

#include "core/models/multiply.hpp"
#include "core/subjects/step/changes/changes.hpp"
#include "core/subjects/step/work/tensors.hpp"

namespace truepeak::core {
namespace {

// Measured with the programs of bench/profile/fitting.py.
constexpr double relayout_share = 0.68;  // of the bandwidth
constexpr double batch_norm_share = 0.92;
constexpr double batch_norm_cycles = 0.29;     // of an SM, for each 16-bit element that is read or written
constexpr double pooling_backward_kept = 0.6;  // of its time
constexpr double one_tap_cost = 1.12;          // over the model's time
constexpr double kept_without_shapes = 0.4;    // of the time of a depthwise convolution or a batch norm

constexpr double layout_error = 0.2;

// PyTorch's kernels for these are slower with the channels last, by this factor. A group norm has none for that layout,
// so its tensors are reordered there and back.
constexpr auto slower_when_last = std::to_array<std::pair<std::string_view, double>>({
    {"aten::native_group_norm", 3.7},
    {"aten::native_group_norm_backward", 3.7},
    {"aten::avg_pool2d", 1.8},
    {"aten::avg_pool2d_backward", 1.4},
    {"aten::max_pool2d_with_indices", 1.2},
    {"aten::cat", 1.8},
});

const TracedArgument* image_of(const Call& call) {
  if (call.origin == nullptr) return nullptr;
  const auto image = std::ranges::find_if(call.origin->arguments,
                                          [](const TracedArgument& tensor) { return tensor.sizes.size() == 4; });
  return image == call.origin->arguments.end() ? nullptr : &*image;
}

}  // namespace

bool has_channels_first(const Call& call) {
  if (call.relaid) return false;
  const TracedArgument* image = image_of(call);
  if (image != nullptr && !image->strides.empty())
    return !is_channels_last(*image) && image->sizes[2] * image->sizes[3] > 1;
  return call.relayout_seconds > 0 || !has_any(call.kernel->full, {"nhwc", "NHWC", "channels_last"});
}

double relayout_seconds_for(const CostModel& model, const Call& call) {
  const auto* convolution = call.demand.as<Convolution>();
  if (convolution == nullptr || convolution->is_depthwise() || !has_channels_first(call)) return 0;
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
    if (!cost && has_any(call.kernel->full, {"conv_depthwise2d"})) return kept_without_shapes * own;
    if (cost && convolution != nullptr && convolution->is_depthwise()) return std::min(own, cost->total());
    // With one tap nothing is reordered, but the multiply gets an older kernel.
    if (cost && convolution != nullptr && convolution->taps == 1 && has_tensor_rating(call.demand.arithmetic.value()))
      return std::min(own, one_tap_cost * cost->total());
    // A picture's few channels get a slow kernel without tensor cores.
    if (cost && call.kernel->arithmetic != Metric::tensor_tf32 && has_any(call.kernel->full, {"convolve_sgemm"}) &&
        call.demand.arithmetic != Metric::fp32)
      return std::min(own, cost->total());
    return call.relayout_seconds > 0 ? std::optional(own) : std::nullopt;
  }
  // The kernels of a training pass say which layout they are for.
  if (!cost && call.family == Family::batch_norm && has_channels_first(call) &&
      !has_any(call.kernel->full, {"transform_input", "_inf_"}))
    return kept_without_shapes * call.seconds;
  const auto* traffic = call.demand.as<Traffic>();
  if (!cost || traffic == nullptr || image_of(call) == nullptr || !has_channels_first(call)) return std::nullopt;
  if (has_any(call.name(), {"max_pool"}) && call.phase() == Phase::backward)
    return pooling_backward_kept * call.seconds;
  if (call.family != Family::batch_norm) return std::nullopt;
  const double cycles = traffic->width == 2 ? batch_norm_cycles * call.demand.bytes() / 2 : 0;
  return call.launches * cost->start + overlapped(cycles / model.cycles_a_second(), cost->memory / batch_norm_share);
}

std::optional<Applied> put_channels_last(const Setting& setting, Plan& plan) {
  const CostModel& model = *setting.model;
  const auto gains = [&](const Call& call) {
    return call.kind == OperationKind::convolution &&
           has_tensor_rating(call.demand.arithmetic.value_or(Metric::fp32)) && has_channels_first(call);
  };
  const auto convolutions = static_cast<std::size_t>(std::ranges::count_if(plan.calls, gains));
  if (convolutions == 0) return std::nullopt;
  const bool shapes =
      std::ranges::any_of(plan.calls, [&](const Call& call) { return gains(call) && call.demand.is_known(); });
  for (Call& call : plan.calls) {
    if (const auto seconds = seconds_with_channels_last(model, call)) {
      if (call.relayout_seconds > 0) call.launches = std::max(1.0, call.launches / 3);
      call.retime(*seconds);
      call.relayout_seconds = 0;
    }
    const auto* slower = std::ranges::find(slower_when_last, call.name(), [](const auto& each) { return each.first; });
    if (slower != slower_when_last.end() && !setting.compiling && !call.relaid)
      call.retime(slower->second * call.seconds);
    call.relaid = true;
  }
  return Applied{
      .cause = Cause::layout,
      .title = fmt::format("Put the channels last ({})", counted(convolutions, "convolution", "convolutions")),
      .advice =
          "Tensor cores need the channels of each pixel side by side, so the images are reordered before and after "
          "each convolution. Store the model and its input in that order.",
      .code =
          "model = model.to(memory_format=torch.channels_last)\nimages = images.to(memory_format=torch.channels_last)",
      .error = shapes ? layout_error : 2 * layout_error};
}

}  // namespace truepeak::core
