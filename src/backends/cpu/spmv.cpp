#include <algorithm>
#include <limits>

#include "backends/cpu/bench.hpp"
#include "backends/cpu/team.hpp"
#include "measure/problems/sparse_product.hpp"

namespace truepeak::cpu {
namespace {

// One unit is one product. Each core takes rows with an equal share of the nonzeros.
template <typename Real>
class Spmv : public measure::Workload {
 public:
  Spmv(const Machine& machine, const measure::Case& chosen, core::Data data)
      : team_(machine.team), problem_(chosen, data) {}

  [[nodiscard]] measure::Description describe() const override {
    return {with_baseline(problem_.params(), "truepeak", team_.size()), problem_.footprint().amount()};
  }

  core::Details prepare(measure::Timer& /*timer*/) override { return problem_.details(); }

  void stage() override {
    problem_.fill();
    y_.assign(static_cast<std::size_t>(problem_.matrix().rows), std::numeric_limits<Real>::quiet_NaN());
  }

  void run(std::uint64_t units) override {
    // A product is not done until every core is.
    Barrier done(team_.size());
    team_.run([&](std::size_t member) {
      const std::size_t first = first_row_of(member);
      const std::size_t end = first_row_of(member + 1);
      for (std::uint64_t unit = 0; unit < units; ++unit) {
        multiply_rows(first, end);
        done.arrive_and_wait();
      }
    });
  }

  void check() override { problem_.check(y_); }

 private:
  [[nodiscard]] std::size_t first_row_of(std::size_t member) const {
    if (member == team_.size()) return y_.size();
    const auto& starts = problem_.matrix().row_starts;
    const auto before = static_cast<std::int32_t>(problem_.values().size() * member / team_.size());
    return static_cast<std::size_t>(std::ranges::lower_bound(starts, before) - starts.begin());
  }

  // Two sums, so that a row is not one long chain of additions.
  void multiply_rows(std::size_t first, std::size_t end) {
    const std::int32_t* starts = problem_.matrix().row_starts.data();
    const std::int32_t* columns = problem_.matrix().column_of.data();
    const Real* values = problem_.values().data();
    const Real* x = problem_.x().data();
    for (std::size_t row = first; row < end; ++row) {
      Real even = 0;
      Real odd = 0;
      std::int32_t entry = starts[row];
      for (; entry + 1 < starts[row + 1]; entry += 2) {
        even += values[entry] * x[columns[entry]];
        odd += values[entry + 1] * x[columns[entry + 1]];
      }
      if (entry < starts[row + 1]) even += values[entry] * x[columns[entry]];
      y_[row] = even + odd;
    }
  }

  Team& team_;
  measure::SparseProduct<Real> problem_;
  std::vector<Real> y_;
};

}  // namespace

std::unique_ptr<measure::Workload> make_spmv(const Machine& machine, const measure::Benchmark& benchmark,
                                             core::Data data) {
  return measure::in_precision<Spmv>(benchmark, machine, benchmark.chosen, data);
}

}  // namespace truepeak::cpu
