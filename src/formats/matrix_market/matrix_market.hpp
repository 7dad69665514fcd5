#pragma once

#include <cstdint>
#include <optional>

#include "core/evidence/sparse_matrix.hpp"
#include "formats/matrix_market/lines.hpp"

namespace truepeak::formats {

// Reads the standard format, and leaves the name empty. Throws BadInput, which names and shows the line.
core::SparseMatrix read_matrix_market(mtx::ByteSource source, std::optional<std::uint64_t> available_memory);

}  // namespace truepeak::formats
