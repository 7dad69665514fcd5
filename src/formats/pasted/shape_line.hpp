#pragma once

#include <string>
#include <vector>

#include "core/base/shape.hpp"
#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

// A line of free text such as "up: 1024x512x512  # 2 of them".
struct ShapeLine {
  std::vector<core::Shape> shapes;
  std::string rest;  // in lower case, without the shapes and the comment
};

// Throws BadInput for a shape that is invalid or ambiguous.
ShapeLine shapes_in(const Line& line);

}  // namespace truepeak::formats::paste
