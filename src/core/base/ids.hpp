#pragma once

// The public ids of enumerations. An enumeration takes part by declaring `ids_of(E)`, which returns
// its ids in the order of its values.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

namespace truepeak::core {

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
