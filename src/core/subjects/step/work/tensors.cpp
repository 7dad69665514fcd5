#include "core/subjects/step/work/tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

struct ElementType {
  std::string_view name;
  double bytes;
  std::string_view format;
};

// The compiler spells these, so Linux and Windows differ.
constexpr auto element_types = std::to_array<ElementType>({
    {"float", 4, "fp32"},
    {"c10::BFloat16", 2, "bf16"},
    {"c10::Half", 2, "fp16"},
    {"double", sizeof(double), "fp64"},
    {"c10::Float8_e4m3fn", 1, "fp8"},
    {"c10::Float8_e5m2", 1, "fp8"},
    {"long int", sizeof(std::int64_t)},
    {"long", sizeof(std::int64_t)},
    {"__int64", sizeof(std::int64_t)},
    {"int", 4},
    {"short int", 2},
    {"short", 2},
    {"bool", 1},
    {"signed char", 1, "int8"},
    {"unsigned char", 1},
    {"c10::complex<float>", 2 * sizeof(float)},
    {"c10::complex<double>", 2 * sizeof(double)},
});

const ElementType* type_of(const TracedArgument& argument) {
  constexpr std::string_view keyword = "struct ";
  const std::string_view name =
      std::string_view(argument.type).substr(argument.type.starts_with(keyword) ? keyword.size() : 0);
  const auto* found = std::ranges::find(element_types, name, &ElementType::name);
  return found == element_types.end() ? nullptr : found;
}

}  // namespace

std::optional<double> element_size(const TracedArgument& argument) {
  const ElementType* type = type_of(argument);
  return type != nullptr ? std::optional(type->bytes) : std::nullopt;
}

std::string number_format(const TracedArgument& argument) {
  const ElementType* type = type_of(argument);
  return type != nullptr ? std::string(type->format) : "";
}

double elements_in(Sizes sizes) {
  // No GPU holds more, and a damaged trace must not lead to infinities.
  constexpr double most = 1e15;
  double elements = 1;
  for (const std::int64_t size : sizes) elements = std::clamp(elements * static_cast<double>(size), 0.0, most);
  return elements;
}

double stored_elements(const TracedArgument& tensor) {
  std::vector<std::int64_t> sizes = tensor.sizes;
  for (std::size_t i = 0; i < std::min(sizes.size(), tensor.strides.size()); ++i)
    if (tensor.strides[i] == 0) sizes[i] = std::min<std::int64_t>(sizes[i], 1);
  return elements_in(sizes);
}

bool is_channels_last(const TracedArgument& tensor) {
  return tensor.sizes.size() > 2 && tensor.strides.size() == tensor.sizes.size() && tensor.strides[1] == 1 &&
         tensor.sizes[1] > 1;
}

std::vector<double> numbers_in(const TracedArgument& argument) {
  constexpr double largest = 1e9;
  std::string text = argument.value;
  std::erase_if(text, [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ',')) {
    const double number = parse_number<double>(part).value_or(part == "True" ? 1 : 0);
    numbers.push_back(std::abs(number) < largest ? number : 0);
  }
  return numbers;
}

std::vector<double> numbers_in(const TracedArguments& arguments, std::size_t index) {
  return index < arguments.size() ? numbers_in(arguments[index]) : std::vector<double>{};
}

std::string sizes_text(Sizes sizes) { return fmt::format("{}", fmt::join(sizes, "x")); }

}  // namespace truepeak::core
