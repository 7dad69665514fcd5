#pragma once

// The sizes of an operation's arguments.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/metric.hpp"
#include "core/evidence/trace.hpp"

namespace truepeak::core {

using Sizes = std::span<const std::int64_t>;

// The bytes of one element; nothing for an argument that is no tensor.
std::optional<double> element_size(const TracedArgument& argument);

// "bf16" or "fp32"; empty for a tensor of whole numbers.
std::string number_format(const TracedArgument& argument);

double elements_in(Sizes sizes);

// A tensor that was expanded stores each element once.
double stored_elements(const TracedArgument& tensor);

bool is_channels_last(const TracedArgument& tensor);

// The numbers of a list such as "[2, 2]", with 1 for "True"; empty where the trace lacks the value.
std::vector<double> numbers_in(const TracedArgument& argument);
std::vector<double> numbers_in(const TracedArguments& arguments, std::size_t index);

std::string sizes_text(Sizes sizes);  // "16x1024"

}  // namespace truepeak::core
