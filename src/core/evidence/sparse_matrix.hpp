#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace truepeak::core {

// A real matrix in CSR, with 32-bit indices. The columns of a row rise, and none comes twice.
struct SparseMatrix {
  std::string name;  // a file's name, or the kind of a generated matrix
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::vector<std::int32_t> row_starts{0};  // one more than the rows
  std::vector<std::int32_t> column_of;
  std::vector<double> values;
  std::vector<std::string> notes;  // how it differs from its file
};

}  // namespace truepeak::core
