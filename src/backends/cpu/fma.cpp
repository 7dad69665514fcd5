#include <algorithm>
#include <atomic>
#include <cmath>

#include "backends/cpu/bench.hpp"
#include "measure/workload.hpp"

namespace truepeak::cpu {
namespace {

// A round takes the same start through this many turns. The factor is so close to 1 that the chains
// are far from converged by then, so the end depends on the number of turns.
constexpr std::size_t turns = 16384;
constexpr double factor = 1 - 1.0 / 32768;
constexpr double term = 1.0 / 12000;

// One unit is a round for each core. The cores share the rounds out as they go.
template <typename Real>
class Fma : public measure::Workload {
 public:
  using Kernel = void (*)(Real*, Real, Real, std::size_t);

  Fma(const Machine& machine, Kernel kernel, double tolerance, core::Data data)
      : machine_(machine),
        kernel_(kernel),
        tolerance_(tolerance),
        start_(inputs<Real>(fma_chains * machine.kernels.vector_bytes / sizeof(Real), data)) {}

  [[nodiscard]] measure::Description describe() const override {
    return {.params = {{"instruction", machine_.kernels.name}},
            .work_per_unit = 2.0 * static_cast<double>(turns * start_.size() * machine_.team.size())};
  }

  void stage() override {
    first_round_ = start_;
    round(first_round_);
    rounds_due_ = 0;
    rounds_right_ = 0;
  }

  void run(std::uint64_t units) override {
    const std::uint64_t rounds = units * machine_.team.size();
    std::atomic<std::uint64_t> drawn = 0;
    machine_.team.run([&](std::size_t /*member*/) {
      std::vector<Real> values;
      std::uint64_t right = 0;
      while (drawn++ < rounds) {
        values = start_;
        round(values);
        right += values == first_round_ ? 1U : 0U;
      }
      rounds_right_ += right;
    });
    rounds_due_ += rounds;
  }

  void check() override {
    const double decay = std::pow(factor, turns);
    const double limit = static_cast<double>(static_cast<Real>(term)) / (1 - factor);
    std::vector<double> expected;
    for (const double start : start_) expected.push_back(limit + (start - limit) * decay);
    measure::require_close(std::vector<double>(first_round_.begin(), first_round_.end()), expected, tolerance_,
                           "value");
    if (rounds_right_ != rounds_due_)
      throw measure::WrongResult("the cores did not get the same values in every round");
  }

 private:
  void round(std::vector<Real>& values) const {
    kernel_(values.data(), static_cast<Real>(factor), static_cast<Real>(term), turns);
  }

  Machine machine_;
  Kernel kernel_;
  double tolerance_;
  std::vector<Real> start_;
  std::vector<Real> first_round_;
  std::uint64_t rounds_due_ = 0;
  std::atomic<std::uint64_t> rounds_right_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_fma(const Machine& machine, core::Metric metric, core::Data data) {
  if (metric == core::Metric::fp64)
    return std::make_unique<Fma<double>>(machine, machine.kernels.fma_fp64, 1e-10, data);
  return std::make_unique<Fma<float>>(machine, machine.kernels.fma_fp32, 3e-3, data);
}

}  // namespace truepeak::cpu
