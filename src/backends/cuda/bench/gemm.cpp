#include "backends/cuda/bench/gemm.hpp"

#include <algorithm>

#include "backends/cuda/bench/inputs.hpp"
#include "backends/cuda/bench/lt_multiply.hpp"
#include "core/peaks.hpp"

namespace truepeak::cuda {
namespace {

using core::Metric;

core::Shape shape_for(const Context& context, const GemmFormat& format, Metric metric) {
  constexpr double longest_seconds = 0.003;
  // Where the peak is unknown, assume a slow board: a short multiply is safe from the watchdog.
  const double slow_rate = context.gpu().sms * (metric == Metric::fp64 ? 4e9 : 256e9);
  double rate = core::peak(context.board(), metric).value_or(slow_rate);
  if (metric == Metric::fp64) rate = core::peak(context.board(), Metric::tensor_fp64).value_or(rate);

  core::ShapeLimits limits{context.gpu().sms, rate * longest_seconds, ~std::uint64_t{0}, bits_of(format.input),
                           bits_of(format.output)};
  const core::Shape ideal = core::whole_wave_shape(limits).value();
  const std::uint64_t scratch = LtMultiply::scratch_bytes(format, ideal);
  limits.bytes = context.memory_budget() - std::min(scratch, context.memory_budget());
  const core::Shape shape = core::whole_wave_shape(limits).value_or(ideal);
  context.require_memory(core::footprint(shape, limits.input_bits, limits.output_bits) + scratch);
  return shape;
}

// One unit is one multiply.
class Gemm : public measure::Workload {
 public:
  Gemm(Context& context, cublasLtHandle_t handle, const GemmFormat& format, core::Shape shape, core::Data data)
      : format_(format),
        shape_(shape),
        data_(data),
        has_fp64_tensor_peak_(context.board().rates.dense.contains(Metric::tensor_fp64)),
        matrices_(context, shape, format.input, format.output, fill_for(data)),
        multiply_(context, handle, format, shape) {}

  [[nodiscard]] measure::Description describe() const override {
    const bool on_tensor_cores = has_fp64_tensor_peak_ && multiply_.uses_fp64_tensor_cores(chosen_);
    return {.params = {{"shape", to_string(shape_)}, {"format", std::string(format_.name)}},
            .work_per_unit = shape_.operations(),
            .metric = on_tensor_cores ? std::optional(Metric::tensor_fp64) : std::nullopt};
  }

  void stage() override { multiply_.use_scratch(matrices_.stage(LtMultiply::scratch_bytes(format_, shape_))); }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) multiply_.run(chosen_, matrices_);
  }

  void check() override { static_cast<void>(largest_error()); }

  // A later proposal must beat the library's earlier ones by more than a trial's noise, and in both cycles
  // and time: the clock moves from trial to trial, and a kernel that saves cycles may spend them on power.
  core::Details prepare(measure::Timer& timer) override {
    constexpr double clear_gain = 1.03;
    const auto gain = [](const measure::Timing& trial, const measure::Timing& rival) {
      const double in_time = rival.seconds / trial.seconds;
      return std::min(in_time, in_time * rival.clock_mhz.value_or(1) / trial.clock_mhz.value_or(1));
    };
    stage();
    std::vector<measure::Timing> trials;
    std::size_t best = 0;
    for (chosen_ = 0; chosen_ < multiply_.algorithms(); ++chosen_) {
      run(1);
      trials.push_back(timer.once([&] { run(2); }, 0));
      if (gain(trials.back(), trials[best]) > clear_gain) best = chosen_;
    }
    chosen_ = best;
    stage();
    run(1);
    return {{"algorithms_timed", trials.size()},
            {"algorithm_rank", best + 1},
            {"gain_over_first_pick", gain(trials[best], trials.front())},
            {"relative_error", largest_error()}};
  }

 private:
  [[nodiscard]] double largest_error() const {
    // A short accumulator stops growing on a long row of ones. The run on random values is the proof then.
    const bool may_stall = data_ == core::Data::ones && (format_.scalar == Element::fp16 || format_.fast_accumulation);
    return matrices_.check(may_stall ? 1 : format_.tolerance);
  }

  GemmFormat format_;
  core::Shape shape_;
  core::Data data_;
  bool has_fp64_tensor_peak_;
  Matrices matrices_;
  LtMultiply multiply_;
  std::size_t chosen_ = 0;
};

}  // namespace

std::unique_ptr<measure::Workload> make_gemm(Context& context, cublasLtHandle_t handle,
                                             const measure::Benchmark& benchmark, core::Data data) {
  const GemmFormat& format = gemm_format(benchmark.id.substr(benchmark.id.find('.') + 1));
  return std::make_unique<Gemm>(context, handle, format, shape_for(context, format, benchmark.metric.value()), data);
}

}  // namespace truepeak::cuda
