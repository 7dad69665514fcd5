#include "measure/problems/sparse_product.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "measure/problems/inputs.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {

template <typename Real>
const core::SparseMatrix& SparseProduct<Real>::matrix() const {
  if (!matrix_) matrix_ = std::make_shared<const core::SparseMatrix>(sparse_pattern(kind_));
  return *matrix_;
}

template <typename Real>
core::Params SparseProduct<Real>::params() const {
  return {{"rows", static_cast<std::uint64_t>(matrix().rows)},
          {"columns", static_cast<std::uint64_t>(matrix().columns)},
          {"nonzeros", std::uint64_t{matrix().column_of.size()}}};
}

template <typename Real>
core::Footprint SparseProduct<Real>::footprint() const {
  constexpr double index = sizeof(std::int32_t);
  const auto nonzeros = static_cast<double>(matrix().column_of.size());
  const double rows = matrix().rows;
  if (!x_bytes_) x_bytes_ = static_cast<double>(used_columns(matrix()) * sizeof(Real));
  return {.operations = 2 * nonzeros,
          .bytes = nonzeros * (sizeof(Real) + index) + (rows + 1) * index + rows * sizeof(Real) + *x_bytes_,
          .gathered_span = x_bytes_};
}

template <typename Real>
core::Details SparseProduct<Real>::details() const {
  core::Footprint call = footprint();
  call.gathered_bytes = 32 * gathered_sectors(matrix(), sizeof(Real));
  core::Details details = details_of(call);
  const double sum = std::accumulate(matrix().values.begin(), matrix().values.end(), 0.0);
  if (kind_.empty() && std::isfinite(sum)) details["matrix_sum"] = sum;
  return details;
}

template <typename Real>
void SparseProduct<Real>::fill() {
  if (!values_.empty()) return;
  const core::SparseMatrix& a = matrix();
  if (a.column_of.empty()) throw CannotRun("the matrix has no nonzeros, so there is nothing to time");
  const auto rows = static_cast<std::size_t>(a.rows);
  require_available((a.column_of.size() + static_cast<std::size_t>(a.columns) + rows) * sizeof(Real) +
                    rows * sizeof(double));
  expected_.reserve(rows);
  values_ = uniform_inputs<Real>(a.column_of.size(), data_);
  x_ = uniform_inputs<Real>(static_cast<std::size_t>(a.columns), data_);
  std::size_t entry = 0;
  for (const std::int32_t end : std::span(a.row_starts).subspan(1)) {
    long double sum = 0;
    for (; entry < static_cast<std::size_t>(end); ++entry)
      sum += static_cast<long double>(values_[entry]) * x_[static_cast<std::size_t>(a.column_of[entry])];
    expected_.push_back(static_cast<double>(sum));
  }
}

template <typename Real>
void SparseProduct<Real>::check(std::span<const Real> y) const {
  for (std::size_t row = 0; row < expected_.size(); ++row) {
    // Each addition rounds a partial sum of about the root of the length, and those errors add up at random.
    const double length = matrix().row_starts[row + 1] - matrix().row_starts[row];
    const double tolerance =
        8 * std::numeric_limits<Real>::epsilon() * (length + std::sqrt(length) * std::abs(expected_[row]));
    if (!(std::abs(y[row] - expected_[row]) <= tolerance))
      throw WrongResult(fmt::format("row {} is {:.9g}, not {:.9g}", row, y[row], expected_[row]));
  }
}

template class SparseProduct<float>;
template class SparseProduct<double>;

}  // namespace truepeak::measure
