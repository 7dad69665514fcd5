#pragma once

#include <cstddef>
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

constexpr std::size_t most_hosts = 1'000'000;

// The names in an MPI host file or a list, which has one on each line or all on one line. Throws core::BadInput.
std::vector<std::string> read_host_list(std::string bytes);

}  // namespace truepeak::formats
