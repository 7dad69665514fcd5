#include <cmath>
#include <limits>
#include <numeric>

#include "backends/cpu/openblas.hpp"
#include "core/base/shape.hpp"
#include "measure/workload.hpp"

namespace truepeak::cpu {
namespace {

// Enough work for each thread to reach its rate, in a multiply of some tens of milliseconds.
core::Shape shape_for(int threads) {
  const auto side = static_cast<std::uint64_t>(std::ceil(4 * std::sqrt(threads))) * 192;
  return {side + 192, side, 1024};
}

// One unit is one multiply.
template <typename Real>
class Gemm : public measure::Workload {
 public:
  Gemm(OpenBlas::Gemm<Real>* multiply, int threads, core::Shape shape, double tolerance, core::Data data)
      : multiply_(multiply), threads_(threads), shape_(shape), tolerance_(tolerance), data_(data) {}

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"shape", to_string(shape_)},
                       {"format", sizeof(Real) == 8 ? "fp64" : "fp32"},
                       {"threads", static_cast<std::uint64_t>(threads_)}},
            .work_per_unit = shape_.operations()};
  }

  void stage() override {
    if (a_.empty()) {
      a_ = inputs<Real>(shape_.m * shape_.k, data_);
      b_ = inputs<Real>(shape_.n * shape_.k, data_);
    }
    c_.assign(shape_.m * shape_.n, std::numeric_limits<Real>::quiet_NaN());
  }

  void run(std::uint64_t units) override {
    const auto m = static_cast<int>(shape_.m);
    const auto n = static_cast<int>(shape_.n);
    const auto k = static_cast<int>(shape_.k);
    for (std::uint64_t unit = 0; unit < units; ++unit) {
      multiply_(OpenBlas::row_major, OpenBlas::as_stored, OpenBlas::transposed, m, n, k, 1, a_.data(), k, b_.data(), k,
                0, c_.data(), n);
    }
  }

  // Freivalds' test: for a random vector x, C x must equal A (Bᵀ x).
  void check() override {
    const auto x = inputs<double>(shape_.n, core::Data::random);
    std::vector<double> bx(shape_.k);
    for (std::size_t row = 0; row < shape_.n; ++row) {
      for (std::size_t column = 0; column < shape_.k; ++column) bx[column] += x[row] * b_[row * shape_.k + column];
    }
    measure::require_close(times(c_, x), times(a_, bx), tolerance_, "the checksum of row");
  }

 private:
  static std::vector<double> times(const std::vector<Real>& matrix, const std::vector<double>& vector) {
    std::vector<double> product;
    for (auto row = matrix.begin(); row != matrix.end(); row += std::ssize(vector)) {
      product.push_back(std::inner_product(vector.begin(), vector.end(), row, 0.0));
    }
    return product;
  }

  OpenBlas::Gemm<Real>* multiply_;
  int threads_;
  core::Shape shape_;
  double tolerance_;
  core::Data data_;
  std::vector<Real> a_;
  std::vector<Real> b_;
  std::vector<Real> c_;
};

}  // namespace

std::unique_ptr<measure::Workload> make_gemm(const Machine& machine, core::Metric metric, core::Data data,
                                             std::optional<std::uint64_t> side) {
  const OpenBlas& blas = openblas(machine);
  const core::Shape shape = side ? core::Shape{*side, *side, *side} : shape_for(blas.threads);
  if (side) measure::require_available(*side * *side * 3 * static_cast<std::uint64_t>(element_bytes(metric).input));
  if (metric == core::Metric::fp64) return std::make_unique<Gemm<double>>(blas.dgemm, blas.threads, shape, 1e-9, data);
  return std::make_unique<Gemm<float>>(blas.sgemm, blas.threads, shape, 1e-4, data);
}

}  // namespace truepeak::cpu
