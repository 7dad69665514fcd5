#pragma once

// Values as people type them. All of these throw BadInput, which names `flag` and the cause.

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/link.hpp"
#include "core/base/shape.hpp"

namespace truepeak::core {

// Each in its base unit, but for a clock, which is in MHz.
enum class Dimension {
  operation_rate,
  byte_rate,
  token_rate,
  time,
  size,
  operations,
  count,
  clock,
  power,
  temperature,
  share
};

struct Typed {
  double value = 0;
  Dimension dimension = Dimension::count;
  bool may_be_bits = false;  // "Gb/s", which people mostly write for bytes
  bool for_a_token = false;  // "ms/token"
};

// A positive number with a unit of one of these dimensions. A number alone is taken only where there is one dimension.
// What had to be assumed is added to `notes`.
Typed read_quantity(std::string_view flag, std::string_view text, std::initializer_list<Dimension> dimensions,
                    std::vector<std::string>& notes);

// "MxNxK", or one side for a cube.
Shape read_shape(std::string_view flag, std::string_view text);

// "gen4x16", "PCIe 4.0 x16".
Link read_link(std::string_view flag, std::string_view text);

}  // namespace truepeak::core
