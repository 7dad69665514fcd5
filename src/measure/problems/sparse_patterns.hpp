#pragma once

#include <string_view>

#include "core/evidence/sparse_matrix.hpp"

namespace truepeak::measure {

// The matrix "stencil", "power-law" or "circuit", without values. It is the same every time.
core::SparseMatrix sparse_pattern(std::string_view kind);

// Those with a nonzero.
std::size_t used_columns(const core::SparseMatrix& matrix);

// The 32-byte sectors of x that a product fetches, if neighbouring nonzeros share theirs in L1.
double gathered_sectors(const core::SparseMatrix& matrix, std::size_t value_bytes);

}  // namespace truepeak::measure
