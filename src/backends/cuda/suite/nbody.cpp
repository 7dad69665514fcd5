#include "backends/cuda/suite/call_workload.hpp"
#include "backends/cuda/suite/nbody_kernel.hpp"
#include "backends/cuda/workloads.hpp"
#include "measure/problems/bodies.hpp"

extern "C" const char truepeak_nbody_fatbin[];

namespace truepeak::cuda {
namespace {

template <typename Real>
class Nbody : public CallWorkload {
 public:
  Nbody(Context& context, core::Data data)
      : CallWorkload(context),
        kernel_(context.kernel(truepeak_nbody_fatbin, sizeof(Real) == 8 ? "nbody_fp64" : "nbody_fp32")),
        groups_(groups_for(blocks_on_an_sm(kernel_, nbody_threads) * context.gpu().sms)),
        problem_(groups_ * bodies_a_thread<Real> * nbody_threads, data) {}

  [[nodiscard]] measure::Description describe() const override {
    return {problem_.params(), problem_.footprint().amount() * calls_in_a_unit()};
  }

  core::Details prepare(measure::Timer& timer) override {
    core::Footprint footprint = problem_.footprint();
    footprint.transfer_seconds = transfer_seconds(context(), timer, 4 * array_bytes(), 3 * array_bytes());
    fill_graph(timer);
    return details_of(footprint);
  }

  void check() override {
    problem_.check(context().template fetch<Real>(args_.sums, 3 * slices * problem_.count()), calls_since_stage());
  }

 private:
  static constexpr std::uint64_t slices = source_slices<Real>;
  // Few boards have fast FP64, and on the others a launch must still be short.
  static constexpr std::uint64_t waves = sizeof(Real) == 8 ? 4 : 8;

  static std::uint64_t groups_for(int resident_blocks) {
    return std::max<std::uint64_t>(1, waves * static_cast<std::uint64_t>(resident_blocks) / slices);
  }

  [[nodiscard]] std::uint64_t array_bytes() const { return problem_.count() * sizeof(Real); }

  void lay_out() override {
    args_.count = static_cast<std::uint32_t>(problem_.count());
    context().carve({{args_.bodies, 4 * array_bytes()}, {args_.sums, 3 * slices * array_bytes()}});
    context().template upload<Real>(args_.bodies, problem_.input());
  }

  void call() override { context().launch(kernel_, groups_ * slices, nbody_threads, args_); }

  // Every launch adds to the sums, which shows that each one ran.
  void poison() override { context().set_bytes(args_.sums, 0, 3 * slices * array_bytes()); }

  CUfunction kernel_;
  std::uint64_t groups_;  // of bodies, each with a block for every slice
  measure::Bodies<Real> problem_;
  NbodyArgs args_{};
};

}  // namespace

std::unique_ptr<measure::Workload> make_nbody(Context& context, const measure::Benchmark& benchmark, core::Data data) {
  return measure::in_precision<Nbody>(benchmark, context, data);
}

}  // namespace truepeak::cuda
