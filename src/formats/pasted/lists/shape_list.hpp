#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/evidence/work.hpp"

namespace truepeak::formats {

struct ListedShape {
  core::Shape shape;
  std::optional<std::uint64_t> batch;
  std::optional<core::Layout> layout;
  std::optional<std::string> format;
};

struct ShapeList {
  std::vector<ListedShape> shapes;
  std::vector<std::string> notes;  // sentences on what was left out
};

// The multiplies in cuBLASLt's log, in a table with the columns m, n and k, or in lines of MxNxK. Throws BadInput.
ShapeList read_shape_list(std::string bytes);

}  // namespace truepeak::formats
