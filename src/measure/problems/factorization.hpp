#pragma once

#include <span>
#include <vector>

#include "core/records/result.hpp"
#include "measure/benchmarks.hpp"

namespace truepeak::measure {

enum class Factors { lu, qr, cholesky };

// The order that takes about `seconds` on a device of this peak.
std::uint64_t order_for(std::optional<double> peak, double seconds);

// A square matrix by columns, which is factored in place, as LAPACK does. Cholesky takes the lower triangle.
template <typename Real>
class Factorization {
 public:
  Factorization(const Benchmark& benchmark, std::uint64_t order, core::Data data);

  [[nodiscard]] Factors kind() const { return kind_; }
  [[nodiscard]] std::uint64_t order() const { return order_; }
  [[nodiscard]] core::Params params() const { return {{"order", order_}}; }
  [[nodiscard]] core::Footprint footprint() const;

  const std::vector<Real>& input();

  // The residual on a random vector: the factors, applied in turn, must give what the matrix does. LU comes with
  // `pivots`, counted from 1, and QR with the `scales` of its reflections. Throws WrongResult.
  void check(std::int64_t info, std::span<const Real> factors, std::span<const std::int64_t> pivots,
             std::span<const Real> scales);

 private:
  Factors kind_;
  std::uint64_t order_;
  core::Data data_;
  std::vector<Real> input_;
  std::vector<double> vector_;
  std::vector<double> product_;  // of the input and that
};

}  // namespace truepeak::measure
