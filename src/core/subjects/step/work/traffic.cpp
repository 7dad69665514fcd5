#include "core/subjects/step/work/traffic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/subjects/step/work/tensors.hpp"

namespace truepeak::core {
namespace {

constexpr double elements_a_list_block = 65536;  // kChunkSize in PyTorch's MultiTensorApply.cuh
constexpr double index_bytes = sizeof(std::int64_t);

std::optional<Family> family_by_name(std::string_view name) {
  using enum Family;
  if (has_any(name, {"softmax"})) return softmax;
  if (has_any(name, {"batch_norm", "batchnorm", "cudnn::bn_"})) return batch_norm;
  if (has_any(name, {"group_norm", "groupnorm"})) return group_norm;
  if (has_any(name, {"layer_norm", "layernorm", "rms_norm", "gammabeta"})) return row_norm;
  if (has_any(name, {"pool", "upsample"})) return pooling;
  if (has_any(name, {"index", "gather", "scatter", "embedding", "nll_loss"})) return gather;
  if (has_any(name, {"aten::cat", "aten::_cat", "catarray"})) return join;
  if (has_any(name, {"fill_", "fillfunctor", "aten::zero_", "distribution_"}) && !has_any(name, {"masked"}))
    return fill;
  if (has_any(name, {"reduce_kernel"})) return reduction;
  if (has_any(name, {"copy"})) return copy;
  return has_any(name, {"elementwise", "dropout", "triu", "tril", "aten::roll"}) ? std::optional(pointwise)
                                                                                 : std::nullopt;
}

std::vector<const TracedArgument*> tensors_in(const TracedArguments& arguments) {
  std::vector<const TracedArgument*> tensors;
  for (const TracedArgument& argument : arguments)
    if (element_size(argument) && !argument.sizes.empty()) tensors.push_back(&argument);
  return tensors;
}

double bytes_of(const TracedArgument& tensor) { return stored_elements(tensor) * element_size(tensor).value(); }

double broadcast_elements(const std::vector<const TracedArgument*>& tensors) {
  std::vector<std::int64_t> reversed;
  for (const TracedArgument* tensor : tensors) {
    reversed.resize(std::max(reversed.size(), tensor->sizes.size()), 0);
    std::transform(tensor->sizes.rbegin(), tensor->sizes.rend(), reversed.begin(), reversed.begin(),
                   [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
  }
  return elements_in(reversed);
}

void size_pointwise(const Origin& origin, const std::vector<const TracedArgument*>& tensors, Traffic& traffic) {
  double width = 1;
  for (const TracedArgument* tensor : tensors) width = std::max(width, element_size(*tensor).value());
  constexpr auto comparisons =
      std::to_array<std::string_view>({"aten::eq", "aten::ne", "aten::lt", "aten::le", "aten::gt", "aten::ge"});
  if (std::ranges::count(comparisons, origin.name) > 0) width = 1;
  if (origin.name == "aten::native_dropout") width += 1;  // its mask
  // ReLU6 passes its one tensor as the output too.
  if (origin.name == "aten::clamp") traffic.read = bytes_of(*tensors[0]);
  traffic.elements = broadcast_elements(tensors);
  traffic.written = traffic.elements * width;
}

// The result's size is among the arguments only in a backward pass.
bool size_pooling(const Origin& origin, const std::vector<const TracedArgument*>& tensors, Traffic& traffic) {
  const TracedArgument& first = *tensors[0];
  const bool backward = origin.name.ends_with("backward");
  if (has_any(origin.name, {"upsample"})) {
    const std::vector<double> sides = numbers_in(origin.arguments, backward ? 2 : 1);
    if (sides.empty() || first.sizes.size() < 3) return false;
    traffic.written = traffic.width * (backward ? 1 : elements_in(Sizes(first.sizes).first(2)));
    for (const double side : sides) traffic.written *= std::max(1.0, side);
  } else if (backward) {
    if (tensors.size() < 2) return false;
    traffic.written = bytes_of(*tensors[1]);
    traffic.read -= traffic.written;
  } else if (!has_any(origin.name, {"adaptive"})) {
    std::vector<double> strides = numbers_in(origin.arguments, 2);
    if (strides.empty()) strides = numbers_in(origin.arguments, 1);
    const double stride = strides.empty() ? 2 : std::max(1.0, strides[0]);
    traffic.written =
        traffic.elements / (stride * stride) * (traffic.width + (has_any(origin.name, {"indices"}) ? index_bytes : 0));
  }
  return true;
}

// A gather touches only the rows that it is asked for.
bool size_gather(const Origin& origin, const std::vector<const TracedArgument*>& tensors, Traffic& traffic) {
  if (tensors.size() < 2) return false;
  const TracedArgument& table = *tensors[0];
  double elements = elements_in(tensors[1]->sizes);
  if (origin.name == "aten::index_select") {
    const std::vector<double> along = numbers_in(origin.arguments, 1);
    const auto dimension = static_cast<std::size_t>(along.empty() ? 0 : std::max(0.0, along[0]));
    if (dimension >= table.sizes.size()) return false;
    elements *= elements_in(table.sizes) / std::max(1.0, static_cast<double>(table.sizes[dimension]));
  } else if (origin.name == "aten::embedding_dense_backward") {
    elements = elements_in(table.sizes);
  } else if (origin.name != "aten::gather" && !has_any(origin.name, {"nll_loss"})) {
    return false;
  }
  traffic.elements = elements;
  traffic.read = traffic.written = elements * traffic.width;
  return true;
}

bool size_tensors(const Origin& origin, const std::vector<const TracedArgument*>& tensors, Traffic& traffic) {
  using enum Family;
  const TracedArgument& first = *tensors[0];
  const bool backward = has_any(origin.name, {"backward"});
  traffic.width = element_size(first).value();
  for (const TracedArgument* tensor : tensors) {
    traffic.elements = std::max(traffic.elements, elements_in(tensor->sizes));
    traffic.read += bytes_of(*tensor);
  }
  const double first_bytes = elements_in(first.sizes) * traffic.width;
  switch (traffic.family) {
    case pointwise: size_pointwise(origin, tensors, traffic); return true;
    case copy:
    case fill:
      traffic.read -= bytes_of(first);
      traffic.written = first_bytes;
      if (tensors.size() > 1 && tensors[1]->type != first.type) traffic.family = cast;
      return true;
    case softmax:
      traffic.written =
          !backward && numbers_in(origin.arguments, 2) == std::vector<double>{1} ? 2 * first_bytes : first_bytes;
      return true;
    case batch_norm:
    case group_norm:
      // The statistics must be complete before the first result can be written.
      traffic.passes = backward || traffic.family == group_norm ? 2 : 1;
      [[fallthrough]];
    case row_norm: traffic.written = first_bytes; return true;
    case pooling: return size_pooling(origin, tensors, traffic);
    case gather: return size_gather(origin, tensors, traffic);
    default: return true;
  }
}

bool size_operation(const Origin& origin, const KernelName& kernel, const std::vector<const TracedArgument*>& tensors,
                    Traffic& traffic) {
  // Another library's operation may do anything with its arguments.
  if (origin.arguments.empty() || (!origin.name.starts_with("aten::") && !origin.name.starts_with("triton_")))
    return false;
  // Nsight Systems records sizes without types.
  if (std::ranges::any_of(origin.arguments,
                          [](const TracedArgument& each) { return !each.sizes.empty() && !element_size(each); }))
    return false;
  if (traffic.family == Family::join) {
    for (const auto& sizes : origin.arguments[0].parts) traffic.elements += elements_in(sizes);
    traffic.read = traffic.written = traffic.elements * traffic.width;
    return traffic.elements > 0;
  }
  if (!tensors.empty() && !size_tensors(origin, tensors, traffic)) return false;
  // In training, a batch norm first collects its statistics. Older traces show that only in the kernel's name.
  constexpr std::size_t training_flag = 5;
  const std::vector<double> training = numbers_in(origin.arguments, training_flag);
  if (traffic.family == Family::batch_norm &&
      (training.empty() ? !has_any(kernel.full, {"bn_fw_inf", "transform_input"}) : training[0] != 0))
    traffic.passes = 2;
  return true;
}

// PyTorch does not record the sizes in a long list, but its kernel takes one block for each chunk.
void size_lists(const Origin* origin, const KernelName& kernel, double blocks, Traffic& traffic) {
  traffic.width = kernel.element_bytes;
  traffic.elements = blocks * elements_a_list_block;
  if (origin != nullptr && !origin->arguments.empty() && !origin->arguments[0].parts.empty()) {
    traffic.elements = 0;
    for (const auto& sizes : origin->arguments[0].parts) traffic.elements += elements_in(sizes);
  }
  const auto depth_at = kernel.full.find_first_of("0123456789", kernel.full.find("Metadata<"));
  const double lists = depth_at == std::string::npos ? 1 : kernel.full[depth_at] - '0';
  // An optimizer writes all its lists but the gradients, and a plain operation one.
  const bool optimizer = has_any(kernel.full, {"Fused"});
  const bool in_place = origin == nullptr || origin->name.ends_with('_');
  const bool reduces = has_any(kernel.full, {"Norm"});
  traffic.read = traffic.elements * traffic.width * (in_place || reduces ? lists : lists - 1);
  traffic.written = traffic.elements * traffic.width * (optimizer ? lists - 1 : reduces ? 0 : 1);
}

}  // namespace

std::optional<Family> family_of(const Origin* origin, const KernelName& kernel) {
  if (kernel.role == KernelRole::lists) return Family::lists;
  if (kernel.role == KernelRole::generated) return Family::generated;
  if (kernel.role == KernelRole::copy) return has_any(kernel.full, {"emset"}) ? Family::fill : Family::copy;
  if (origin != nullptr && origin->name.starts_with("aten::")) {
    if (const auto family = family_by_name(origin->name)) return family;
  }
  return kernel.role == KernelRole::eager ? family_by_name(lower_case(kernel.full)) : std::nullopt;
}

Demand traffic_demand(Family family, const Origin* origin, const KernelName& kernel, double blocks,
                      double copied_bytes) {
  Traffic traffic{.family = family, .width = static_cast<double>(kernel.element_bytes)};
  const auto tensors = origin != nullptr ? tensors_in(origin->arguments) : std::vector<const TracedArgument*>{};
  Demand demand;
  if (!tensors.empty()) {
    const TracedArgument& largest =
        *std::ranges::max(tensors, {}, [](const TracedArgument* tensor) { return elements_in(tensor->sizes); });
    demand = {.shape = sizes_text(largest.sizes), .format = number_format(largest)};
  }
  if (kernel.role == KernelRole::copy) {
    traffic.width = tensors.empty() ? traffic.width : element_size(*tensors[0]).value();
    traffic.elements = copied_bytes / traffic.width;
    traffic.written = copied_bytes;
    traffic.read = family == Family::copy ? copied_bytes : 0;
  } else if (family == Family::lists) {
    size_lists(origin, kernel, blocks, traffic);
  } else if (origin == nullptr || !size_operation(*origin, kernel, tensors, traffic)) {
    return demand;
  }
  demand.work = traffic;
  return demand;
}

}  // namespace truepeak::core
