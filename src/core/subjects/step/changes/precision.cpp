// Changes of the number format.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/catalog/peaks.hpp"
#include "core/models/multiply.hpp"
#include "core/subjects/step/changes/changes.hpp"

namespace truepeak::core {
namespace {

// Without its shape, a multiply is taken to reach this share of what large ones gain, and other work half of it.
constexpr double share_without_shape = 0.65;
constexpr double fixed_seconds_without_shape = 5e-6;  // of a call, which no format shortens
constexpr double format_error = 0.15;
constexpr double format_error_without_shapes = 0.4;
// Autocast's casts, for each element: 4 bytes one way and 2 the other, by kernels that reach this share of the
// bandwidth.
constexpr double cast_bytes = 6;
constexpr double cast_share = 0.7;
// cuDNN has no BF16 batch norm, and PyTorch's own is slower where the channels come first.
constexpr double own_batch_norm_cost = 1.35;
constexpr double generated_norm_kept = 0.8;  // a compiler's kernel has the casts inside, and half its tensors narrow

// Whether its shape was known.
bool change_format(const CostModel& model, Call& call, Metric to) {
  const Metric from = arithmetic_on(model.board(), call.demand.arithmetic.value());
  const auto before = model.cost_of(call.demand);
  call.demand.arithmetic = to;
  if (auto* product = call.demand.as<MatrixProduct>();
      product != nullptr && element_bytes(to).input < element_bytes(from).input)
    product->alignment = alignment_of({.shape = product->shape, .layout = product->layout}, to);
  const auto after = model.cost_of(call.demand);
  if (!before || !after) {
    const double share = call.kind == OperationKind::multiply ? share_without_shape : share_without_shape / 2;
    const double fixed = std::min(call.seconds, fixed_seconds_without_shape);
    call.retime(fixed +
                (call.seconds - fixed) * std::min(1.0, model.multiply_rate(from) / model.multiply_rate(to) / share));
    return false;
  }
  const double own = call.seconds - call.relayout_seconds;
  call.relayout_seconds = relayout_seconds_for(model, call);
  if (const auto* convolution = call.demand.as<Convolution>()) {
    // FP32 convolutions often take many kernels, by Winograd's method or an FFT.
    const double launches = convolution->passes * (call.relayout_seconds > 0 ? 4 : 2);
    call.host_share *= std::sqrt(launches / call.launches);
    call.launches = launches;
  }
  // What keeps a tensor convolution from the model's time, such as an odd shape, does so in any format.
  const double stays =
      call.kind == OperationKind::convolution && has_tensor_rating(from) ? std::max(0.0, own - before->total()) / 2 : 0;
  call.retime(std::min(own, after->total() + stays) + call.relayout_seconds);
  return true;
}

bool is_wide(const Call& call) {
  return call.is_product() && call.exists() && call.phase() != Phase::optimizer &&
         (call.demand.arithmetic == Metric::fp32 || call.demand.arithmetic == Metric::tensor_tf32);
}

double cast_seconds(const CostModel& model, double elements) {
  return model.streaming_seconds(cast_bytes * elements) / cast_share;
}

double weights_of(const Call& call) {
  if (const auto* convolution = call.demand.as<Convolution>()) return convolution->weights();
  const auto* product = call.demand.as<MatrixProduct>();
  return product != nullptr && product->batch == 1 ? static_cast<double>(product->shape.n * product->shape.k) : 0;
}

// Only the time of its bytes halves, and not that of its instructions.
void halve(const CostModel& model, Call& call) {
  const auto cost = model.cost_of(call.demand);
  call.retime(call.seconds - std::min(call.seconds, cost ? cost->memory : call.seconds / 2) / 2);
  if (auto* traffic = call.demand.as<Traffic>())
    *traffic = {traffic->family, traffic->elements, 2, traffic->read / 2, traffic->written / 2, traffic->passes};
}

// Autocast keeps norms and softmax in FP32, with casts around them, and so also the sums that feed the norms.
void narrow_memory_work(const CostModel& model, Plan& plan) {
  const auto stays_wide = [](const Call& call) {
    return call.family == Family::row_norm || call.family == Family::group_norm || call.family == Family::softmax ||
           call.name() == "aten::pow";
  };
  std::vector<double> wide_sizes;
  for (const Call& call : plan.calls)
    if (const auto* traffic = call.demand.as<Traffic>(); traffic != nullptr && stays_wide(call))
      wide_sizes.push_back(traffic->elements);
  std::ranges::sort(wide_sizes);
  for (Call& call : plan.calls) {
    const auto* traffic = call.demand.as<Traffic>();
    if (!call.exists() || !call.family || call.phase() == Phase::optimizer || call.family == Family::lists ||
        call.family == Family::gather)
      continue;
    if (traffic != nullptr && traffic->width != 4) continue;
    if (stays_wide(call)) {
      call.retime(call.seconds + (traffic != nullptr ? cast_seconds(model, traffic->elements) : call.seconds / 2));
      call.launches += 1;
    } else if (call.family == Family::generated && has_any(call.name(), {"norm", "softmax"})) {
      call.retime(call.seconds * generated_norm_kept);
    } else if (call.family == Family::batch_norm || call.family == Family::pooling) {
      // These kernels are limited by their instructions, so fewer bytes do not help.
      call.retime(call.seconds *
                  (call.family == Family::batch_norm && has_channels_first(call) ? own_batch_norm_cost : 1));
    } else if (traffic == nullptr || call.family == Family::reduction ||
               !std::ranges::binary_search(wide_sizes, traffic->elements)) {
      halve(model, call);
    }
  }
}

}  // namespace

std::optional<Applied> allow_tf32(const Setting& setting, Plan& plan) {
  const CostModel& model = *setting.model;
  if (peak(model.board(), Metric::tensor_tf32).value_or(0) < peak(model.board(), Metric::fp32)) return std::nullopt;
  std::size_t multiplies = 0;
  std::size_t convolutions = 0;
  bool shapes = true;
  for (Call& call : plan.calls) {
    const auto* convolution = call.demand.as<Convolution>();
    if (call.demand.arithmetic != Metric::fp32 || call.kind == OperationKind::attention ||
        (convolution != nullptr && convolution->is_depthwise()))
      continue;
    shapes &= change_format(model, call, Metric::tensor_tf32);
    ++(call.kind == OperationKind::multiply ? multiplies : convolutions);
  }
  if (multiplies + convolutions == 0) return std::nullopt;
  return Applied{.cause = Cause::precision,
                 .title = fmt::format("Allow TF32 ({})", multiplies >= convolutions
                                                             ? counted(multiplies, "multiply", "multiplies")
                                                             : counted(convolutions, "convolution", "convolutions")),
                 .advice =
                     "This work runs in FP32, which does not use the tensor cores. TF32 does. It keeps the range of "
                     "FP32, and rounds the inputs to about three decimal digits.",
                 .code = std::string("torch.backends.cuda.matmul.allow_tf32 = True") +
                         (convolutions > 0 ? "\ntorch.backends.cudnn.allow_tf32 = True" : ""),
                 .error = shapes ? format_error : format_error_without_shapes};
}

std::optional<Applied> use_autocast(const Setting& setting, Plan& plan) {
  const CostModel& model = *setting.model;
  const Metric narrow = mfu_metric(model.board());
  double wide_seconds = 0;
  double narrow_seconds = 0;
  for (const Call& call : plan.calls)
    if (call.is_product() && call.demand.arithmetic) (is_wide(call) ? wide_seconds : narrow_seconds) += call.seconds;
  // A program that mostly runs in 16 bits has chosen what to keep in FP32.
  if (narrow == Metric::fp32 || wide_seconds <= narrow_seconds) return std::nullopt;
  const bool training = trains(plan);
  bool shapes = true;
  for (Call& call : plan.calls) {
    if (!is_wide(call)) continue;
    shapes &= change_format(model, call, narrow);
    if (call.phase() != Phase::forward || weights_of(call) == 0) continue;
    // The weights are cast on the way in, and their gradients on the way out.
    call.seconds += cast_seconds(model, weights_of(call)) * (training ? 2 : 1);
    call.launches += training ? 4 : 2;
    call.host_share *= 2;
  }
  fuse_fallback_attention(model, plan);
  narrow_memory_work(model, plan);
  const bool bf16 = narrow == Metric::tensor_bf16;
  return Applied{
      .cause = Cause::precision,
      .title = fmt::format("Use {} with autocast", bf16 ? "BF16" : "FP16"),
      .advice = fmt::format("Tensor cores are fastest on 16-bit numbers, which also halve the data to move. Run the "
                            "forward pass and the loss under autocast, and check that the results stay good enough.{}",
                            bf16 || !training ? "" : " Training in FP16 also needs `torch.amp.GradScaler`."),
      .code = fmt::format("with torch.autocast(\"cuda\", torch.{}):", bf16 ? "bfloat16" : "float16"),
      .error = shapes ? format_error : format_error_without_shapes};
}

}  // namespace truepeak::core
