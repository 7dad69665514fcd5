#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/evidence/sparse_matrix.hpp"

namespace truepeak::cli {

// Matrix Market files, plain or gzipped; "-" is standard input. A matrix takes its file's base name, or the path where
// two would be alike, since the name identifies its results. Throws BadInput, which names the file and the line.
std::vector<std::shared_ptr<const core::SparseMatrix>> read_matrices(std::span<const std::string> paths);

}  // namespace truepeak::cli
