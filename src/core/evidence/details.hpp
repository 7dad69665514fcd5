#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace truepeak::core {

using Params = std::map<std::string, std::variant<std::string, std::uint64_t>>;

// Figures that a benchmark adds for comparison, such as "pageable_rate".
using Details = std::map<std::string, double>;

inline std::optional<double> find_detail(const Details& details, const std::string& key) {
  const auto found = details.find(key);
  return found == details.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace truepeak::core
