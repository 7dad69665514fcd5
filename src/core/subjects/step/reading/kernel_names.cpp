#include "core/subjects/step/reading/kernel_names.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

// The order matters: a generated kernel is named after all the operations that it came from, and the kernels of
// attention and of convolutions often have "gemm" in their names.
KernelRole role_by_name(std::string_view name) {
  using enum KernelRole;
  if (name.starts_with("triton_tem_")) return has_any(name, {"attention"}) ? attention : multiply;
  if (name.starts_with("triton_")) return generated;
  if (has_any(name, {"nccl", "multimem", "all_reduce", "allreduce", "all_gather", "allgather", "reduce_scatter",
                     "reducescatter", "alltoall", "all_to_all", "cross_device_reduce", "nvshmem", "deep_ep"}))
    return communication;
  if (has_any(name, {"nchwtonhwc", "nhwctonchw", "tensortransformgeneric"})) return relayout;
  if (has_any(name, {"splitkreduce", "splitk_reduce", "addpadding", "init_device_workspace", "computeoffsets",
                     "computewgrad", "computebofs", "computeboffsets", "scalepackedtensor", "converttensor", "dot_do_o",
                     "convert_dq", "reduce_kernel_splitk", "lean_reduction", "epilogue::impl"}))
    return helper;
  if (has_any(name, {"multi_tensor_apply"})) return lists;
  if (has_any(name, {"at::native::"}) && !has_any(name, {"conv_depthwise"})) return eager;
  if (has_any(name, {"flash", "fmha", "sdpa", "attention", "attn"}) && !has_any(name, {"cache", "flashinfer::norm"}))
    return attention;
  if (has_any(name, {"fprop", "dgrad", "wgrad", "convolve", "convolution", "conv2d", "conv_depthwise", "winograd",
                     "scudnn", "884cudnn", "1688cudnn", "16816cudnn"}))
    return convolution;
  // FBGEMM is a library, mostly of embeddings.
  if (has_any(name, {"gemm", "gemv", "nvjet", "matmul", "bmm_", "marlin", "mul_mat"}) &&
      (!has_any(name, {"fbgemm"}) || has_any(name, {"cutlass"})))
    return multiply;
  if (has_any(name, {"elementwise_kernel", "softmax_warp", "cudnn::bn_", "batchnorm", "layer_norm", "layernorm"}))
    return eager;
  return other;
}

std::optional<Metric> arithmetic_by_name(std::string_view name) {
  using enum Metric;
  // The three letters of nvjet's kernels are the types of the inputs, the sums and the output.
  if (name.starts_with("nvjet")) {
    if (has_any(name, {"_tst_", "_tss_"})) return tensor_bf16;
    if (has_any(name, {"_hsh_", "_hss_"})) return tensor_fp16;
    if (has_any(name, {"_qq", "_qr", "_rq"})) return tensor_fp8;
    return has_any(name, {"_sss_", "tf32"}) ? std::optional(tensor_tf32) : std::nullopt;
  }
  if (has_any(name, {"e4m3", "e5m2", "fp8"})) return tensor_fp8;
  if (has_any(name, {"e2m1", "fp4"})) return tensor_fp4;
  if (has_any(name, {"tf32", "tfloat32"})) return tensor_tf32;
  if (has_any(name, {"bf16", "bfloat16"})) return tensor_bf16;
  if (has_any(name, {"f16", "fp16", "half", "h884", "h1688", "h16816", "hgemm"})) return tensor_fp16;
  if (has_any(name, {"i8i8", "i16832", "i8816", "int8"})) return tensor_int8;
  if (has_any(name, {"dgemm", "d884", "f64", "double"})) return fp64;
  if (has_any(name, {"tensorop_s1688"})) return tensor_tf32;
  if (has_any(name, {"sgemm", "scudnn", "ffma", "f32", "float"})) return fp32;
  return std::nullopt;
}

// CUTLASS's kernels all have one name, and differ in its first parameter.
std::string brief_name(std::string_view name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  constexpr std::size_t longest = 100;
  std::string text(name.substr(name.starts_with("void ") ? name.find(' ') + 1 : 0));
  for (auto at = text.find(unnamed); at != std::string::npos; at = text.find(unnamed, at))
    text.erase(at, unnamed.size());
  if (const auto inner = text.find("<cutlass_"); inner != std::string::npos) text.erase(0, inner + 1);
  text.resize(std::min(text.size(), text.find_first_of("<>(", 1)));
  if (const auto scope = text.rfind("::"); scope != std::string::npos) text.erase(0, scope + 2);
  if (text.size() > longest)
    text.resize(text.rfind('_', longest) == std::string::npos ? text.size() : text.rfind('_', longest));
  return text;
}

}  // namespace

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

KernelName read_kernel_name(const std::string& name) {
  const std::string lower = lower_case(name);
  KernelName kernel{.full = name, .brief = brief_name(name), .role = role_by_name(lower)};
  if (has_any(lower, {"bfloat16", "half", "opaquetype<2u", "opaquetype<(unsigned int)2"})) kernel.element_bytes = 2;
  kernel.picks_the_largest = has_any(lower, {"argmax"});
  if (!does_products(kernel.role)) return kernel;
  kernel.arithmetic = arithmetic_by_name(lower);
  kernel.narrow_loads = has_any(lower, {"tensorop"}) && !has_any(lower, {"align16"}) &&
                        (has_any(lower, {"align1", "align2"}) ||
                         (kernel.arithmetic != Metric::tensor_tf32 && has_any(lower, {"align4"})));
  return kernel;
}

}  // namespace truepeak::core
