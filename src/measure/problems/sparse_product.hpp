#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/records/result.hpp"
#include "measure/benchmarks.hpp"

namespace truepeak::measure {

// The matrix "stencil", "power-law" or "circuit", without values. It is the same every time.
core::SparseMatrix sparse_pattern(std::string_view kind);

// The columns with a nonzero.
std::size_t used_columns(const core::SparseMatrix& matrix);

// The 32-byte sectors of x that a product fetches, if neighbouring nonzeros share theirs in L1.
double gathered_sectors(const core::SparseMatrix& matrix, std::size_t value_bytes);

// y = A x. Only the pattern of A sets the speed, so its values are ours: a file's might overflow, or hide a wrong sum.
template <typename Real>
class SparseProduct {
 public:
  SparseProduct(const Case& chosen, core::Data data) : kind_(chosen.variant), matrix_(chosen.matrix), data_(data) {}

  // Generates it on first use.
  [[nodiscard]] const core::SparseMatrix& matrix() const;
  [[nodiscard]] core::Params params() const;
  [[nodiscard]] core::Footprint footprint() const;
  // The footprint, and the sum of a file's values, by which a user can tell that it was read right.
  [[nodiscard]] core::Details details() const;

  // Makes the values, once. Throws CannotRun for a matrix without any.
  void fill();
  [[nodiscard]] std::span<const Real> values() const { return values_; }
  [[nodiscard]] std::span<const Real> x() const { return x_; }

  // Compares every row with a sum in extended precision. Throws WrongResult.
  void check(std::span<const Real> y) const;

 private:
  std::string_view kind_;
  mutable std::shared_ptr<const core::SparseMatrix> matrix_;
  mutable std::optional<double> x_bytes_;  // that the matrix reads
  core::Data data_;
  std::vector<Real> values_;
  std::vector<Real> x_;
  std::vector<double> expected_;
};

}  // namespace truepeak::measure
