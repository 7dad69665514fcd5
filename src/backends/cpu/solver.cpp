#include <algorithm>

#include "backends/cpu/openblas.hpp"
#include "measure/problems/factorization.hpp"

namespace truepeak::cpu {
namespace {

using measure::Factors;

// One unit is one factorization, by LAPACK.
template <typename Real>
class Solver : public measure::Workload {
 public:
  Solver(const OpenBlas& blas, const measure::Benchmark& benchmark, std::uint64_t order, core::Data data)
      : threads_(static_cast<std::size_t>(blas.threads)),
        problem_(benchmark, order, data),
        n_(static_cast<int>(order)) {
    const auto need = [&]<typename Function>(Function*& function, const std::string& name) {
      function = measure::required<Function>(blas.library, (sizeof(Real) == 8 ? "d" : "s") + name,
                                             "this OpenBLAS was built without LAPACK");
    };
    need(lu_, "getrf_");
    need(qr_, "geqrf_");
    need(cholesky_, "potrf_");
  }

  [[nodiscard]] measure::Description describe() const override {
    return {with_baseline(problem_.params(), "OpenBLAS", threads_), problem_.footprint().amount()};
  }

  core::Details prepare(measure::Timer& /*timer*/) override { return details_of(problem_.footprint()); }

  void stage() override {
    // Far more than the widest panel that QR asks for.
    constexpr std::size_t scratch_columns = 256;
    pivots_.assign(problem_.order(), 0);
    scales_.assign(problem_.order(), 0);
    scratch_.resize(scratch_columns * problem_.order());
    info_ = -1;
    restore();
  }

  [[nodiscard]] bool overwrites_input() const override { return true; }

  void restore() override { matrix_ = problem_.input(); }

  void run(std::uint64_t /*units*/) override {
    const auto scratch_size = static_cast<int>(scratch_.size());
    switch (problem_.kind()) {
      case Factors::lu: lu_(&n_, &n_, matrix_.data(), &n_, pivots_.data(), &info_); break;
      case Factors::qr:
        qr_(&n_, &n_, matrix_.data(), &n_, scales_.data(), scratch_.data(), &scratch_size, &info_);
        break;
      case Factors::cholesky: cholesky_("L", &n_, matrix_.data(), &n_, &info_, 1); break;
    }
  }

  void check() override {
    problem_.check(info_, matrix_, std::vector<std::int64_t>(pivots_.begin(), pivots_.end()), scales_);
  }

 private:
  void (*lu_)(const int*, const int*, Real*, const int*, int*, int*) = nullptr;
  void (*qr_)(const int*, const int*, Real*, const int*, Real*, Real*, const int*, int*) = nullptr;
  // Fortran takes the length of a string last.
  void (*cholesky_)(const char*, const int*, Real*, const int*, int*, std::size_t) = nullptr;

  std::size_t threads_;
  measure::Factorization<Real> problem_;
  int n_;
  std::vector<Real> matrix_;
  std::vector<int> pivots_;
  std::vector<Real> scales_;
  std::vector<Real> scratch_;
  int info_ = -1;
};

}  // namespace

std::unique_ptr<measure::Workload> make_solver(const Machine& machine, const measure::Benchmark& benchmark,
                                               std::optional<double> peak, core::Data data) {
  constexpr double call_seconds = 0.1;
  return measure::in_precision<Solver>(benchmark, openblas(machine), benchmark, measure::order_for(peak, call_seconds),
                                       data);
}

}  // namespace truepeak::cpu
