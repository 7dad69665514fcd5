#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace truepeak::core {

using Params = std::map<std::string, std::variant<std::string, std::uint64_t>>;

// Figures that a benchmark adds for comparison, such as "pageable_rate".
using Details = std::map<std::string, double>;

}  // namespace truepeak::core
