#include <algorithm>
#include <array>
#include <limits>

#include "backends/cpu/bench.hpp"
#include "backends/cpu/fftw.hpp"
#include "core/base/text.hpp"
#include "measure/problems/transforms.hpp"

namespace truepeak::cpu {
namespace {

// A sweep lays out and checks a batch for every length.
std::uint64_t input_bytes_for(const measure::Benchmark& benchmark) {
  return std::uint64_t{benchmark.chosen.size ? 32U : 128U} << 20U;
}

// One unit is one batch of transforms.
template <typename Real>
class Fft : public measure::Workload {
 public:
  Fft(const Machine& machine, const measure::Benchmark& benchmark, core::Data data)
      : threads_(machine.team.size()),
        library_(fftw<Real>(static_cast<int>(threads_))),
        problem_(benchmark, input_bytes_for(benchmark), data),
        plan_(nullptr, library_.destroy) {
    machine.libraries->emplace(core::lower_case(library_.name), library_.version);
  }

  [[nodiscard]] measure::Description describe() const override {
    return {with_baseline(problem_.params(), library_.name, threads_), problem_.footprint().amount()};
  }

  core::Details prepare(measure::Timer& /*timer*/) override { return details_of(problem_.footprint()); }

  void stage() override {
    if (!plan_) make_plan();
    std::ranges::copy(problem_.input(), values_of(input_).begin());
    std::ranges::fill(values_of(output_), std::numeric_limits<Real>::quiet_NaN());
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) library_.execute(plan_.get());
  }

  void check() override { problem_.check(values_of(output_)); }

 private:
  // Vector instructions want whole cache lines.
  struct alignas(64) Line {
    Real values[64 / sizeof(Real)];
  };

  std::span<Real> values_of(std::vector<Line>& lines) const {
    return {reinterpret_cast<Real*>(lines.data()), problem_.values()};
  }

  // The planner times its choices, and overwrites both arrays as it does.
  void make_plan() {
    constexpr int forward = -1;
    constexpr unsigned by_measuring = 0;
    input_.resize(problem_.values() * sizeof(Real) / sizeof(Line) + 1);
    output_.resize(input_.size());
    const auto length = static_cast<int>(problem_.length());
    const auto points = static_cast<int>(problem_.points());
    const std::array sides{length, length};
    plan_.reset(library_.plan(problem_.rank(), sides.data(), static_cast<int>(problem_.batch()),
                              values_of(input_).data(), nullptr, 1, points, values_of(output_).data(), nullptr, 1,
                              points, forward, by_measuring));
    if (!plan_) throw measure::CannotRun(library_.name + " has no plan for this transform");
  }

  std::size_t threads_;
  const Fftw<Real>& library_;
  measure::Transforms<Real> problem_;
  std::vector<Line> input_;
  std::vector<Line> output_;
  std::unique_ptr<void, void (*)(void*)> plan_;
};

}  // namespace

std::unique_ptr<measure::Workload> make_fft(const Machine& machine, const measure::Benchmark& benchmark,
                                            core::Data data) {
  return measure::in_precision<Fft>(benchmark, machine, benchmark, data);
}

}  // namespace truepeak::cpu
