#include "measure/problems/factorization.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "measure/problems/inputs.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {
namespace {

using Vector = std::vector<double>;

// Products with the parts of a square matrix that is stored by columns.
template <typename Real>
class Columns {
 public:
  Columns(std::span<const Real> values, std::size_t order) : values_(values), order_(order) {}

  // Adds rows `first` up to `end` of a column, times the factor.
  void add(std::size_t column, std::size_t first, std::size_t end, double factor, Vector& to) const {
    for (std::size_t row = first; row < end; ++row) to[row] += factor * values_[column * order_ + row];
  }

  // From row `first` down.
  [[nodiscard]] double dot(std::size_t column, std::size_t first, const Vector& x) const {
    const auto part = values_.subspan(column * order_ + first, order_ - first);
    return std::transform_reduce(part.begin(), part.end(), x.begin() + static_cast<std::ptrdiff_t>(first), 0.0);
  }

  [[nodiscard]] Vector upper_times(const Vector& x) const {
    Vector y(order_);
    for (std::size_t column = 0; column < order_; ++column) add(column, 0, column + 1, x[column], y);
    return y;
  }

  [[nodiscard]] Vector lu_times(const Vector& x, std::span<const std::int64_t> pivots) const {
    Vector y = upper_times(x);
    for (std::size_t column = order_; column-- > 0;) add(column, column + 1, order_, y[column], y);
    for (std::size_t row = order_; row-- > 0;) {
      const auto other = static_cast<std::size_t>(pivots[row] - 1);
      if (other < row || other >= order_) throw WrongResult(fmt::format("pivot {} is row {}", row + 1, pivots[row]));
      std::swap(y[row], y[other]);
    }
    return y;
  }

  [[nodiscard]] Vector qr_times(const Vector& x, std::span<const Real> scales) const {
    Vector y = upper_times(x);
    for (std::size_t column = order_; column-- > 0;) {
      const double reflected = scales[column] * (y[column] + dot(column, column + 1, y));
      y[column] -= reflected;
      add(column, column + 1, order_, -reflected, y);
    }
    return y;
  }

  [[nodiscard]] Vector cholesky_times(const Vector& x) const {
    Vector y(order_);
    for (std::size_t column = 0; column < order_; ++column) add(column, column, order_, dot(column, column, x), y);
    return y;
  }

  [[nodiscard]] Vector times(const Vector& x, bool symmetric) const {
    Vector y(order_);
    for (std::size_t column = 0; column < order_; ++column) {
      add(column, symmetric ? column : 0, order_, x[column], y);
      if (symmetric) y[column] += dot(column, column + 1, x);
    }
    return y;
  }

 private:
  std::span<const Real> values_;
  std::size_t order_;
};

}  // namespace

std::uint64_t order_for(std::optional<double> peak, double seconds) {
  constexpr double step = 256;
  // Solvers reach about half of the peak, and take about n^3 operations.
  const double order = std::cbrt(peak.value_or(core::tera) / 2 * seconds);
  return static_cast<std::uint64_t>(step * std::clamp(std::round(order / step), 2.0, 32.0));
}

template <typename Real>
Factorization<Real>::Factorization(const Benchmark& benchmark, std::uint64_t order, core::Data data)
    : kind_(benchmark.id == "solver.lu"   ? Factors::lu
            : benchmark.id == "solver.qr" ? Factors::qr
                                          : Factors::cholesky),
      order_(order),
      data_(data) {
  require_available(2 * order * order * sizeof(Real));
}

template <typename Real>
core::Footprint Factorization<Real>::footprint() const {
  const auto n = static_cast<double>(order_);
  const double thirds = kind_ == Factors::lu ? 2 : kind_ == Factors::qr ? 4 : 1;
  return {.operations = thirds * n * n * n / 3, .bytes = (kind_ == Factors::cholesky ? 1 : 2) * n * n * sizeof(Real)};
}

template <typename Real>
const std::vector<Real>& Factorization<Real>::input() {
  if (!input_.empty()) return input_;
  input_ = uniform_inputs<Real>(order_ * order_, data_);
  // Just enough to be positive definite: a diagonal that dominates would hide errors beside it.
  if (kind_ == Factors::cholesky || data_ != core::Data::random) {
    const auto diagonal = static_cast<Real>(2 * std::sqrt(static_cast<double>(order_)) + 2);
    for (std::uint64_t i = 0; i < order_; ++i) input_[i * order_ + i] = diagonal;
  }
  // Random signs, because a small factor would hide its column.
  vector_ = uniform_inputs<double>(order_, core::Data::random);
  for (double& value : vector_) value = std::copysign(1.0, value);
  product_ = Columns<Real>(input_, order_).times(vector_, kind_ == Factors::cholesky);
  return input_;
}

template <typename Real>
void Factorization<Real>::check(std::int64_t info, std::span<const Real> factors, std::span<const std::int64_t> pivots,
                                std::span<const Real> scales) {
  if (info != 0) throw WrongResult(fmt::format("the solver gave up, with info = {}", info));
  const Columns<Real> stored(factors, order_);
  const Vector got = kind_ == Factors::lu   ? stored.lu_times(vector_, pivots)
                     : kind_ == Factors::qr ? stored.qr_times(vector_, scales)
                                            : stored.cholesky_times(vector_);
  // The entries grow in LU, and their rounding errors with them. Equal entries all round the same way.
  const auto n = static_cast<double>(order_);
  const double growth = kind_ == Factors::lu || data_ != core::Data::random ? 16 * n : 64 * std::sqrt(n);
  require_close(got, product_, growth * std::numeric_limits<Real>::epsilon(), "the factors' checksum of row");
}

template class Factorization<float>;
template class Factorization<double>;

}  // namespace truepeak::measure
