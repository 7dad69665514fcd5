#pragma once

// The public ids of enumerations. An enumeration takes part by declaring `ids_of(E)`, which returns
// its ids in the order of its values. ids_by_value() puts them in that order.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace truepeak::core {

// A value that comes twice or leaves a gap does not compile.
template <typename Enum, std::size_t count>
consteval auto ids_by_value(const std::pair<Enum, std::string_view> (&pairs)[count]) {
  std::array<std::string_view, count> ids;
  for (const auto& [value, id] : pairs) {
    if (!std::exchange(ids.at(static_cast<std::size_t>(value)), id).empty()) throw std::logic_error("two ids");
  }
  return ids;
}

template <typename Enum>
concept HasIds = requires(Enum value) {
  ids_of(value);
};

template <HasIds Enum>
constexpr std::string_view id_of(Enum value) {
  return ids_of(value).at(static_cast<std::size_t>(value));
}

template <HasIds Enum>
std::optional<Enum> from_id(std::string_view id) {
  const auto ids = ids_of(Enum{});
  const auto found = std::find(ids.begin(), ids.end(), id);
  if (found == ids.end()) return std::nullopt;
  return static_cast<Enum>(found - ids.begin());
}

// Whether `id` is `group` or lies below it, as "tensor.fp8.acc16" lies below "tensor".
constexpr bool in_group(std::string_view id, std::string_view group) {
  return id.starts_with(group) && (id.size() == group.size() || id[group.size()] == '.');
}

}  // namespace truepeak::core
