#include "core/subjects/step/work/products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.hpp"
#include "core/models/multiply.hpp"

namespace truepeak::core {
namespace {

// The arguments are in the order of PyTorch's native_functions.yaml, as far as they are needed.
struct ProductOperation {
  std::string_view name;
  OperationKind kind;
  std::string_view arguments;
};

constexpr auto product_operations = [] {
  using enum OperationKind;
  return std::to_array<ProductOperation>({
      {"aten::mm", multiply, "a b"},
      {"aten::bmm", multiply, "a b"},
      {"aten::_scaled_mm", multiply, "a b"},
      {"aten::_int_mm", multiply, "a b"},
      {"aten::mv", multiply, "a b"},
      {"aten::addmm", multiply, "bias a b"},
      {"aten::addmm_", multiply, "bias a b"},
      {"aten::addmv", multiply, "bias a b"},
      {"aten::addmv_", multiply, "bias a b"},
      {"aten::_addmm_activation", multiply, "bias a b"},
      {"aten::baddbmm", multiply, "bias a b"},
      {"aten::baddbmm_", multiply, "bias a b"},
      {"aten::convolution", convolution, "a b bias stride padding dilation transposed extra groups"},
      {"aten::_convolution", convolution, "a b bias stride padding dilation transposed extra groups"},
      {"aten::convolution_backward", convolution,
       "grad a b bias stride padding dilation transposed extra groups wanted"},
      {"aten::cudnn_convolution_backward", convolution, "a grad b"},
      {"aten::_scaled_dot_product_flash_attention", attention, "a b v dropout causal"},
      {"aten::_scaled_dot_product_efficient_attention", attention, "a b v bias lse dropout causal"},
      {"aten::_scaled_dot_product_cudnn_attention", attention, "a b v bias lse dropout causal"},
      {"aten::_scaled_dot_product_flash_attention_backward", attention,
       "grad a b v out lse cum_q cum_k max_q max_k dropout causal"},
      {"aten::_scaled_dot_product_efficient_attention_backward", attention,
       "grad a b v bias out lse seed offset dropout wanted causal"},
      {"aten::_scaled_dot_product_cudnn_attention_backward", attention,
       "grad a b v out lse seed offset bias cum_q cum_k max_q max_k dropout causal"},
      {"flash_attn::_flash_attn_forward", attention, "a b v dropout scale causal"},
      {"flash_attn::_flash_attn_backward", attention, "grad a b v out lse dq dk dv dropout scale causal"},
  });
}();

// A call's arguments by name. `a` is the left matrix, the image or the queries, and `b` the right one, the filter or
// the keys.
class Arguments {
 public:
  Arguments(const ProductOperation& operation, const TracedArguments& values)
      : names_(split(operation.arguments, ' ')), values_(values) {}

  [[nodiscard]] const TracedArgument& operator[](std::string_view name) const {
    static const TracedArgument missing;
    const auto index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    return index < std::min(names_.size(), values_.size()) ? values_[index] : missing;
  }
  // A list of one number stands for all sides; 0 where the value was not recorded.
  [[nodiscard]] double number(std::string_view name, std::size_t side = 0) const {
    const std::vector<double> numbers = numbers_in((*this)[name]);
    return numbers.empty() ? 0 : numbers[std::min(side, numbers.size() - 1)];
  }
  [[nodiscard]] bool are_backward() const { return std::ranges::count(names_, "grad") > 0; }

 private:
  std::vector<std::string_view> names_;
  const TracedArguments& values_;
};

const ProductOperation* operation_named(std::string_view name) {
  const auto* found = std::ranges::find(product_operations, name, &ProductOperation::name);
  return found == product_operations.end() ? nullptr : found;
}

double size_of(const TracedArgument& tensor, std::size_t index) { return static_cast<double>(tensor.sizes.at(index)); }

// A tensor's type gives the format, except that FP32 tensors may be multiplied in TF32.
std::optional<Metric> arithmetic_of(const TracedArgument& tensor, const KernelName& kernel) {
  const std::string format = number_format(tensor);
  if (format.empty()) return kernel.arithmetic;
  if (format == "fp32")
    return kernel.arithmetic == Metric::tensor_tf32 || has_any(kernel.full, {"nvjet"}) ? Metric::tensor_tf32
                                                                                       : Metric::fp32;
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
  MatrixProduct product{{whole(a.sizes[rank - 2]), whole(b.sizes.back()), whole(a.sizes.back())},
                        rank == 3 ? whole(a.sizes[0]) : 1};
  const auto [a_by_rows, a_pitch] = storage_of(a, true);
  const auto [b_by_rows, b_pitch] = storage_of(b, false);
  product.layout = from_id<Layout>(std::string{a_by_rows ? 'n' : 't', b_by_rows ? 'n' : 't'}).value();
  const Metric metric = demand.arithmetic.value();
  product.alignment = alignment_of({.shape = product.shape}, metric);
  const std::uint64_t pitch = std::gcd(std::gcd(whole(a_pitch), whole(b_pitch)), whole(Alignment::whole_line));
  const auto pitch_bytes = static_cast<int>(std::ceil(static_cast<double>(pitch) * element_bytes(metric).input));
  product.alignment.input = std::gcd(pitch_bytes, Alignment::whole_line);
  // The kernel knows better, where the strides were not recorded or a compiler padded the result.
  if (has_tensor_rating(metric) && !kernel.narrow_loads && has_any(kernel.full, {"nvjet", "xmma", "align8"})) {
    product.alignment = {std::max(product.alignment.input, Alignment::widest_load),
                         std::max(product.alignment.output, Alignment::widest_load)};
  } else if (kernel.narrow_loads && !needs_narrow_loads(metric, product.alignment)) {
    product.alignment.input = 4;
  }
  demand.work = product;
  demand.shape = (product.batch > 1 ? fmt::format("{} of ", product.batch) : "") + to_string(product.shape);
}

double pixels_of(Sizes sizes) { return elements_in(sizes.subspan(2)); }

std::optional<double> result_pixels(const Arguments& arguments, std::span<const Sizes> next) {
  const TracedArgument& image = arguments["a"];
  const TracedArgument& filter = arguments["b"];
  if (arguments.are_backward()) {
    const Sizes sizes = arguments["grad"].sizes;
    return sizes.size() == image.sizes.size() ? std::optional(pixels_of(sizes)) : std::nullopt;
  }
  if (arguments.number("stride") < 1) {
    const auto found = std::ranges::find_if(next, [&](Sizes sizes) {
      return sizes.size() == image.sizes.size() && sizes[0] == image.sizes[0] && sizes[1] == filter.sizes[0];
    });
    return found == next.end() ? std::nullopt : std::optional(pixels_of(*found));
  }
  double pixels = 1;
  for (std::size_t side = 0; side + 2 < image.sizes.size(); ++side) {
    const double stride = std::max(1.0, arguments.number("stride", side));
    const double padding = 2 * arguments.number("padding", side);
    const double reach = arguments.number("dilation", side) * (size_of(filter, side + 2) - 1) + 1;
    const double length = size_of(image, side + 2);
    pixels *= arguments.number("transposed") != 0
                  ? (length - 1) * stride - padding + reach + arguments.number("extra", side)
                  : std::floor((length + padding - reach) / stride) + 1;
  }
  return pixels;
}

void read_convolution(const Arguments& arguments, std::span<const Sizes> next, Demand& demand) {
  constexpr std::size_t most_dimensions = 5;
  const TracedArgument& image = arguments["a"];
  const TracedArgument& filter = arguments["b"];
  if (image.sizes.size() < 3 || image.sizes.size() > most_dimensions || filter.sizes.size() != image.sizes.size())
    return;
  const auto pixels = result_pixels(arguments, next);
  if (!pixels || *pixels < 1) return;
  const double groups = std::max(
      1.0, arguments.number("groups") > 0 ? arguments.number("groups") : size_of(image, 1) / size_of(filter, 1));
  Convolution convolution{.images = size_of(image, 0),
                          .inputs = groups * size_of(filter, 1),
                          .outputs = size_of(filter, 0),
                          .groups = groups,
                          .input_pixels = pixels_of(image.sizes),
                          .output_pixels = *pixels,
                          .taps = pixels_of(filter.sizes)};
  if (arguments.number("transposed") != 0) std::swap(convolution.input_pixels, convolution.output_pixels);
  // Where the trace does not say which gradients are wanted, an input of few channels is the picture, which needs none.
  const bool both = arguments["wanted"].value.empty()
                        ? convolution.inputs > 4
                        : arguments.number("wanted", 0) != 0 && arguments.number("wanted", 1) != 0;
  if (arguments.are_backward() && both) convolution.passes = 2;
  demand.work = convolution;
  demand.shape = fmt::format("{} by {}", sizes_text(image.sizes), sizes_text(filter.sizes));
}

// `heads` is their place among the dimensions, which is after the positions in the flash-attn package.
void read_attention(const Arguments& arguments, std::size_t heads, Demand& demand) {
  const TracedArgument& queries = arguments["a"];
  const TracedArgument& keys = arguments["b"];
  const TracedArgument& values = arguments["v"];
  if (queries.sizes.size() != 4 || keys.sizes.size() != 4 || values.sizes.size() != 4 || elements_in(values.sizes) < 1)
    return;
  const Attention attention{.heads = size_of(queries, 0) * size_of(queries, heads),
                            .key_heads = size_of(keys, 0) * size_of(keys, heads),
                            .queries = size_of(queries, 3 - heads),
                            .keys = size_of(keys, 3 - heads),
                            .width = size_of(queries, 3),
                            .value_width = size_of(values, 3),
                            .causal = arguments.number("causal") != 0,
                            .backward = arguments.are_backward(),
                            .dropout = arguments.number("dropout") > 0};
  demand.work = attention;
  demand.shape = fmt::format("{:.0f} heads of {:.0f}x{:.0f}x{:.0f}{}", attention.heads, attention.queries,
                             attention.keys, attention.width, attention.causal ? ", causal" : "");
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
  if (operation == nullptr) return demand;
  const Arguments arguments(*operation, origin.arguments);
  demand.arithmetic = arithmetic_of(arguments["a"], kernel);
  if (!demand.arithmetic || elements_in(arguments["a"].sizes) < 1 || elements_in(arguments["b"].sizes) < 1)
    return demand;
  if (operation->kind == OperationKind::multiply) read_multiply(arguments["a"], arguments["b"], kernel, demand);
  if (operation->kind == OperationKind::convolution) read_convolution(arguments, next, demand);
  if (operation->kind == OperationKind::attention)
    read_attention(arguments, origin.name.starts_with("aten::") ? 1 : 2, demand);
  return demand;
}

}  // namespace truepeak::core
