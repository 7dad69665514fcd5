#include "core/subjects/step/products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

constexpr std::size_t absent = 99;

// Where an operation has its arguments. `first` is the left matrix, the image or the queries, and the other tensors
// follow it. `flag` says that a convolution is transposed, or that attention is causal.
struct ProductOperation {
  std::string_view name;
  OperationKind kind;
  std::size_t first = 0;
  bool backward = false;
  std::size_t flag = absent;
  bool heads_last = false;  // attention's tensors are batch, position, head, width
};

constexpr auto product_operations = [] {
  using enum OperationKind;
  // The numbers are the places of arguments in PyTorch's native_functions.yaml.
  constexpr auto place = [](std::string_view before) { return static_cast<std::size_t>(std::ranges::count(before, ' ')) + 1; };
  return std::to_array<ProductOperation>({
      {"aten::mm", multiply},
      {"aten::bmm", multiply},
      {"aten::_scaled_mm", multiply},
      {"aten::_int_mm", multiply},
      {"aten::mv", multiply},
      {"aten::addmm", multiply, 1},
      {"aten::addmm_", multiply, 1},
      {"aten::addmv", multiply, 1},
      {"aten::addmv_", multiply, 1},
      {"aten::_addmm_activation", multiply, 1},
      {"aten::baddbmm", multiply, 1},
      {"aten::baddbmm_", multiply, 1},
      {"aten::convolution", convolution, 0, false, place("input weight bias stride padding dilation")},
      {"aten::_convolution", convolution, 0, false, place("input weight bias stride padding dilation")},
      {"aten::convolution_backward", convolution, 1, true, place("grad input weight bias stride padding dilation")},
      {"aten::cudnn_convolution_backward", convolution, 0, true},
      {"aten::_scaled_dot_product_flash_attention", attention, 0, false, place("q k v dropout")},
      {"aten::_scaled_dot_product_efficient_attention", attention, 0, false, place("q k v bias lse dropout")},
      {"aten::_scaled_dot_product_cudnn_attention", attention, 0, false, place("q k v bias lse dropout")},
      {"aten::_scaled_dot_product_flash_attention_backward", attention, 1, true, place("grad q k v out lse cum_q cum_k max_q max_k dropout")},
      {"aten::_scaled_dot_product_efficient_attention_backward", attention, 1, true, place("grad q k v bias out lse seed offset dropout mask")},
      {"aten::_scaled_dot_product_cudnn_attention_backward", attention, 1, true, place("grad q k v out lse seed offset bias cum_q cum_k max_q max_k dropout")},
      {"flash_attn::_flash_attn_forward", attention, 0, false, place("q k v dropout scale"), true},
      {"flash_attn::_flash_attn_backward", attention, 1, true, place("grad q k v out lse dq dk dv dropout scale"), true},
  });
}();

const ProductOperation* operation_named(std::string_view name) {
  const auto* found = std::ranges::find(product_operations, name, &ProductOperation::name);
  return found == product_operations.end() ? nullptr : found;
}

bool is_set(const TracedArguments& arguments, std::size_t index) { return numbers_in(arguments, index) == std::vector<double>{1}; }

double size_of(const TracedArgument& tensor, std::size_t index) { return static_cast<double>(tensor.sizes.at(index)); }

// A tensor's type gives the format, except that FP32 tensors may be multiplied in TF32.
std::optional<Metric> arithmetic_of(const TracedArgument& tensor, const KernelName& kernel) {
  const std::string format = number_format(tensor);
  if (format.empty()) return kernel.arithmetic;
  if (format == "fp32") return kernel.arithmetic == Metric::tensor_tf32 || has_any(kernel.full, {"nvjet"}) ? Metric::tensor_tf32 : Metric::fp32;
  return from_id<Metric>("tensor." + format);
}

// Whether the rows of the last two dimensions are contiguous, and how far they are apart.
std::pair<bool, std::int64_t> storage_of(const TracedArgument& matrix, bool assumed_by_rows) {
  const std::size_t rank = matrix.sizes.size();
  if (matrix.strides.size() != rank) return {assumed_by_rows, matrix.sizes[rank - (assumed_by_rows ? 1 : 2)]};
  const bool by_rows = matrix.strides[rank - 1] == 1 && (matrix.strides[rank - 2] != 1 || matrix.sizes[rank - 1] == 1);
  // The distance between rows means nothing where there is only one.
  if (matrix.sizes[rank - (by_rows ? 2 : 1)] == 1) return {by_rows, 0};
  return {by_rows, matrix.strides[rank - (by_rows ? 2 : 1)]};
}

void read_multiply(const TracedArgument& a, TracedArgument b, const KernelName& kernel, Demand& demand) {
  if (b.sizes.size() == 1) b = {.sizes = {b.sizes[0], 1}};
  const std::size_t rank = a.sizes.size();
  if (rank < 2 || rank > 3 || b.sizes.size() != rank || a.sizes.back() != b.sizes[rank - 2]) return;
  const auto whole = [](std::int64_t size) { return static_cast<std::uint64_t>(size); };
  MatrixProduct product{{whole(a.sizes[rank - 2]), whole(b.sizes.back()), whole(a.sizes.back())}, rank == 3 ? whole(a.sizes[0]) : 1};
  const auto [a_by_rows, a_pitch] = storage_of(a, true);
  const auto [b_by_rows, b_pitch] = storage_of(b, false);
  product.layout = from_id<Layout>(std::string{a_by_rows ? 'n' : 't', b_by_rows ? 'n' : 't'}).value();
  const Metric metric = demand.arithmetic.value();
  product.alignment = alignment_of({.shape = product.shape}, metric);
  const std::uint64_t pitch = std::gcd(std::gcd(whole(a_pitch), whole(b_pitch)), whole(Alignment::whole_line));
  const auto pitch_bytes = static_cast<int>(std::ceil(static_cast<double>(pitch) * element_bytes(metric).input));
  product.alignment.input = std::gcd(pitch_bytes, Alignment::whole_line);
  // The kernel knows better, where the strides were not recorded or a compiler padded the result.
  if (!kernel.narrow_loads && has_any(kernel.full, {"nvjet", "xmma", "align8"})) {
    product.alignment = {std::max(product.alignment.input, Alignment::widest_load), std::max(product.alignment.output, Alignment::widest_load)};
  } else if (kernel.narrow_loads && !needs_narrow_loads(metric, product.alignment)) {
    product.alignment.input = 4;
  }
  demand.work = product;
  demand.shape = (product.batch > 1 ? fmt::format("{} of ", product.batch) : "") + to_string(product.shape);
}

double pixels_of(Sizes sizes) { return elements_in(sizes.subspan(2)); }

std::optional<double> result_pixels(const TracedArguments& arguments, const ProductOperation& operation, std::span<const Sizes> next) {
  const TracedArgument& image = arguments[0];
  const TracedArgument& filter = arguments[1];
  const std::size_t sides = image.sizes.size() - 2;
  const auto setting = [&](std::size_t index, std::size_t side) {
    const std::vector<double> values = numbers_in(arguments, index);
    return values.empty() ? 0 : values[std::min(side, values.size() - 1)];
  };
  if (setting(operation.flag - 3, 0) < 1) {
    const auto found = std::ranges::find_if(next, [&](Sizes sizes) {
      return sizes.size() == image.sizes.size() && sizes[0] == image.sizes[0] && sizes[1] == filter.sizes[0];
    });
    return found == next.end() ? std::nullopt : std::optional(pixels_of(*found));
  }
  double pixels = 1;
  for (std::size_t side = 0; side < sides; ++side) {
    const double stride = std::max(1.0, setting(operation.flag - 3, side));
    const double padding = 2 * setting(operation.flag - 2, side);
    const double reach = setting(operation.flag - 1, side) * (size_of(filter, side + 2) - 1) + 1;
    const double length = size_of(image, side + 2);
    pixels *= is_set(arguments, operation.flag) ? (length - 1) * stride - padding + reach + setting(operation.flag + 1, side)
                                                : std::floor((length + padding - reach) / stride) + 1;
  }
  return pixels;
}

void read_convolution(const TracedArguments& arguments, const ProductOperation& operation, std::span<const Sizes> next, Demand& demand) {
  const TracedArgument& image = arguments[operation.first];
  const TracedArgument& filter = arguments[operation.backward ? 2 : 1];
  const TracedArgument& gradient = arguments[operation.backward ? 1 - operation.first : 0];
  if (image.sizes.size() < 3 || filter.sizes.size() != image.sizes.size() || gradient.sizes.size() != image.sizes.size()) return;
  const auto pixels = operation.backward ? pixels_of(gradient.sizes) : result_pixels(arguments, operation, next);
  if (!pixels || *pixels < 1) return;
  const std::vector<double> groups = numbers_in(arguments, operation.flag + 2);
  Convolution convolution{.images = size_of(image, 0),
                          .inputs = size_of(image, 1),
                          .outputs = size_of(filter, 0),
                          .groups = std::max(1.0, groups.empty() ? size_of(image, 1) / size_of(filter, 1) : groups[0]),
                          .input_pixels = pixels_of(image.sizes),
                          .output_pixels = *pixels,
                          .taps = pixels_of(filter.sizes)};
  convolution.inputs = convolution.groups * size_of(filter, 1);
  if (is_set(arguments, operation.flag)) std::swap(convolution.input_pixels, convolution.output_pixels);
  if (operation.backward) {
    // Without the mask of wanted gradients, an input of so few channels is taken for the picture, which needs none.
    const std::vector<double> wanted = numbers_in(arguments, operation.flag + 3);
    convolution.passes = wanted.size() > 1 ? std::max(1, static_cast<int>(wanted[0] != 0) + static_cast<int>(wanted[1] != 0)) : convolution.inputs > 4 ? 2 : 1;
  }
  demand.work = convolution;
  demand.shape = fmt::format("{} by {}", sizes_text(image.sizes), sizes_text(filter.sizes));
}

void read_attention(const TracedArguments& arguments, const ProductOperation& operation, const KernelName& kernel, Demand& demand) {
  const auto tensors = std::span(arguments).subspan(operation.first, 3);
  if (std::ranges::any_of(tensors, [](const TracedArgument& tensor) { return tensor.sizes.size() != 4 || elements_in(tensor.sizes) < 1; })) return;
  const std::size_t heads = operation.heads_last ? 2 : 1;
  const Attention attention{.heads = size_of(tensors[0], 0) * size_of(tensors[0], heads),
                            .key_heads = size_of(tensors[1], 0) * size_of(tensors[1], heads),
                            .queries = size_of(tensors[0], 3 - heads),
                            .keys = size_of(tensors[1], 3 - heads),
                            .width = size_of(tensors[0], 3),
                            .value_width = size_of(tensors[2], 3),
                            .causal = is_set(arguments, operation.flag) || has_any(kernel.full, {"causal"}),
                            .backward = operation.backward};
  demand.work = attention;
  demand.shape = fmt::format("{:.0f} heads of {:.0f}x{:.0f}x{:.0f}{}", attention.heads, attention.queries, attention.keys,
                             attention.width, attention.causal ? ", causal" : "");
}

}  // namespace

bool is_product_operation(std::string_view name) { return operation_named(name) != nullptr; }

std::optional<OperationKind> product_kind(std::string_view name) {
  const ProductOperation* operation = operation_named(name);
  return operation != nullptr ? std::optional(operation->kind) : std::nullopt;
}

Demand product_demand(const Origin& origin, const KernelName& kernel, std::span<const Sizes> next) {
  Demand demand{.arithmetic = kernel.arithmetic};
  const ProductOperation* operation = operation_named(origin.name);
  const TracedArguments& arguments = origin.arguments;
  if (operation == nullptr || arguments.size() < operation->first + (operation->kind == OperationKind::multiply ? 2 : 3)) return demand;
  const TracedArgument& first = arguments[operation->first];
  const TracedArgument& second = arguments[operation->first + 1];
  demand.arithmetic = arithmetic_of(first, kernel);
  if (!demand.arithmetic || elements_in(first.sizes) < 1 || elements_in(second.sizes) < 1) return demand;
  if (operation->kind == OperationKind::multiply) read_multiply(first, second, kernel, demand);
  if (operation->kind == OperationKind::convolution) read_convolution(arguments, *operation, next, demand);
  if (operation->kind == OperationKind::attention) read_attention(arguments, *operation, kernel, demand);
  return demand;
}

}  // namespace truepeak::core
