#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/bench/lt_multiply.hpp"
#include "backends/cuda/graph.hpp"
#include "backends/cuda/workloads.hpp"
#include "core/base/quantity.hpp"
#include "core/catalog/peaks.hpp"
#include "core/models/timing.hpp"

namespace truepeak::cuda {
namespace {

using core::Metric;

// Where the peak is unknown, assume a slow board: a short multiply is safe from the watchdog.
double slow_rate(const Context& context, Metric metric) {
  return context.gpu().sms * (metric == Metric::fp64 ? 4e9 : 256e9);
}

core::Shape shape_for(const Context& context, const GemmFormat& format, Metric metric) {
  constexpr double longest_seconds = 0.003;
  double rate = core::peak(context.board(), metric).value_or(slow_rate(context, metric));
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

const GemmFormat& format_for(std::string_view benchmark) {
  return gemm_format(benchmark.substr(benchmark.find('.') + 1));
}

// Beside the matrices.
std::uint64_t scratch_bytes_of(const Context& context, const measure::MultiplyJob& job) {
  const GemmFormat& format = format_for(job.benchmark);
  return LtMultiply::scratch_bytes(format, job.shape) +
         (job.cold ? Matrices::eviction_bytes(context, {job.shape, job.batch, job.layout}, format.output) : 0);
}

void require_room(const Context& context, const measure::MultiplyJob& job, std::uint64_t copies) {
  constexpr double beyond_any_board = 1e15;
  const GemmFormat& format = format_for(job.benchmark);
  const double matrices =
      core::traffic_of({.shape = job.shape, .batch = job.batch}, measure::benchmark_named(job.benchmark).metric.value())
          .value();
  const double further_copies = static_cast<double>((copies - 1) * job.batch) *
                                static_cast<double>(job.shape.m + job.shape.n) * static_cast<double>(job.shape.k) *
                                bits_of(format.input) / 8;
  const double vectors = static_cast<double>(job.batch) *
                         static_cast<double>(2 * job.shape.m + job.shape.n + job.shape.k) * sizeof(double);
  context.require_memory(static_cast<std::uint64_t>(std::min(matrices + further_copies + vectors, beyond_any_board)) +
                         scratch_bytes_of(context, job));
}

bool has_watchdog(const Context& context) {
  return attribute_of(context.gpu().ordinal, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
}

// Windows allows 2 s. A falling clock and a poor first pick can each nearly double the model's time.
constexpr double longest_call_seconds = 0.5;

double modelled_seconds(const Context& context, const measure::MultiplyJob& job) {
  const core::Board& board = context.board();
  const Metric metric = measure::benchmark_named(job.benchmark).metric.value();
  const core::Work work{.shape = job.shape, .batch = job.batch, .layout = job.layout};
  return core::peak(board, metric) ? core::timing_of(board, metric, work, board.boost_mhz, 1).value().total_seconds
                                   : amount_of(work, metric).value() / slow_rate(context, metric);
}

// A multiply is one kernel, and a watchdog that ends it resets the display's driver.
void require_time(const Context& context, const measure::MultiplyJob& job, double clock_share) {
  if (!has_watchdog(context)) return;
  const double seconds = modelled_seconds(context, job) / clock_share;
  if (seconds <= longest_call_seconds) return;
  throw measure::CannotRun(fmt::format(
      "one call would take about {}, too near the 2 s after which this GPU's display watchdog may reset it; use a "
      "smaller shape, or a GPU that drives no display",
      core::format_seconds(seconds)));
}

void require_finite_sums(const measure::MultiplyJob& job) {
  const GemmFormat& format = format_for(job.benchmark);
  // A short accumulator may round up on the way.
  const std::uint64_t deepest = format.scalar == Element::fp16 ? 60000 : 65504;
  if (job.data != core::Data::ones || format.output != Element::fp16 || job.shape.k <= deepest) return;
  throw measure::CannotRun(
      fmt::format("a sum of more than {} ones overflows FP16; use a smaller k, or --data zeros or random", deepest));
}

void require_runnable(const Context& context, const measure::MultiplyJob& job, double clock_share,
                      std::uint64_t copies = 1) {
  require_room(context, job, copies);
  require_time(context, job, clock_share);
  require_finite_sums(job);
}

class Gemm : public measure::Multiply {
 public:
  // With a `kernel`, that is its only proposal. `clock_share` is what the GPU holds of its boost clock.
  Gemm(Context& context, cublasLtHandle_t handle, const measure::MultiplyJob& job, double clock_share = 1,
       std::optional<cublasLtMatmulAlgo_t> kernel = {}, std::uint64_t copies = 1)
      : context_(context),
        handle_(handle),
        job_(job),
        clock_share_(clock_share),
        format_(format_for(job.benchmark)),
        matrices_(context, {job.shape, job.batch, job.layout}, format_.input, format_.output, fill_for(job.data),
                  copies),
        multiply_(context, handle, format_, {job.shape, job.batch, job.layout}, kernel) {}

  [[nodiscard]] measure::Description describe() const override {
    const bool on_tensor_cores =
        context_.board().rates.dense.contains(Metric::tensor_fp64) && multiply_.uses_fp64_tensor_cores(chosen_);
    return {.params = {{"shape", to_string(job_.shape)}, {"format", std::string(format_.name)}},
            .work_per_unit = job_.shape.operations() * static_cast<double>(job_.batch * calls_),
            .metric = on_tensor_cores ? std::optional(Metric::tensor_fp64) : std::nullopt};
  }

  void stage() override {
    const Address scratch = matrices_.stage(scratch_bytes_of(context_, job_));
    multiply_.use_scratch(scratch);
    if (job_.cold) matrices_.stage_eviction(scratch + LtMultiply::scratch_bytes(format_, job_.shape));
    record();  // the matrices may have moved
  }

  void restore() override {
    if (job_.cold) matrices_.evict();
  }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) graph_ ? graph_->launch() : multiply_.run(chosen_, matrices_);
  }

  [[nodiscard]] std::size_t proposals() const override { return multiply_.algorithms(); }
  void choose(std::size_t proposal) override { chosen_ = proposal; }
  [[nodiscard]] std::optional<core::KernelTile> tile() const override { return multiply_.tile(chosen_); }

  void use_graph(std::uint64_t calls) override {
    calls_ = std::max<std::uint64_t>(calls, 1);
    record();
  }

  [[nodiscard]] std::unique_ptr<measure::Multiply> at_shape(core::Shape shape) const override {
    measure::MultiplyJob job = job_;
    job.shape = shape;
    require_runnable(context_, job, clock_share_);
    return std::make_unique<Gemm>(context_, handle_, job, clock_share_, multiply_.kernel(chosen_));
  }

  [[nodiscard]] std::unique_ptr<measure::Multiply> on_copies(std::uint64_t copies) const override {
    require_runnable(context_, job_, clock_share_, copies);
    return std::make_unique<Gemm>(context_, handle_, job_, clock_share_, multiply_.kernel(chosen_), copies);
  }

  void check() override { static_cast<void>(largest_error()); }

  core::Details prepare(measure::Timer& timer) override {
    stage();
    std::vector<measure::Timing> trials;
    std::size_t best = 0;
    for (chosen_ = 0; chosen_ < multiply_.algorithms(); ++chosen_) {
      run(1);
      trials.push_back(timer.once([&] { run(2); }, 0));
      if (measure::is_clear_gain(trials.back(), trials[best])) best = chosen_;
    }
    chosen_ = best;
    stage();
    run(1);
    return {{"algorithms_timed", trials.size()},
            {"algorithm_rank", best + 1},
            {"gain_over_first_pick", measure::gain_of(trials[best], trials.front())},
            {"relative_error", largest_error()}};
  }

 private:
  [[nodiscard]] double largest_error() const {
    // A short accumulator stops growing on a long row of ones. The run on random values is the proof then.
    const bool may_stall =
        job_.data == core::Data::ones && (format_.scalar == Element::fp16 || format_.fast_accumulation);
    return matrices_.check(may_stall ? 1 : multiply_.tolerance(chosen_));
  }

  void record() {
    graph_.reset();
    if (calls_ == 1) return;
    // The last call takes the first copy, which is the one that the check reads.
    std::uint64_t left = calls_;
    graph_.emplace(context_, calls_, [&] { multiply_.run(chosen_, matrices_, --left % matrices_.copies()); });
  }

  Context& context_;
  cublasLtHandle_t handle_;
  measure::MultiplyJob job_;
  double clock_share_;
  GemmFormat format_;
  Matrices matrices_;
  LtMultiply multiply_;
  std::size_t chosen_ = 0;
  std::uint64_t calls_ = 1;  // in a unit
  std::optional<Graph> graph_;
};

// A laptop that saves power may hold a tenth of its clock. So before a call that this would bring near the watchdog,
// measure the clock in the check-up's multiply, which takes milliseconds.
double clock_share_before(Context& context, cublasLtHandle_t handle, measure::Timer& timer,
                          const measure::MultiplyJob& job) {
  if (!has_watchdog(context) || modelled_seconds(context, job) < longest_call_seconds / 10) return 1;
  const auto brief = make_gemm(context, handle, measure::benchmark_named(job.benchmark), core::Data::random);
  brief->stage();
  brief->run(30);  // for an idle clock to rise
  const auto measured = timer.once([&] { brief->run(10); }, 0).clock_mhz;
  return measured ? std::min(*measured / context.board().boost_mhz, 1.0) : 1;
}

}  // namespace

core::Shape checkup_shape(const Context& context, const measure::Benchmark& benchmark) {
  return shape_for(context, format_for(benchmark.id), benchmark.metric.value());
}

std::unique_ptr<measure::Workload> make_gemm(Context& context, cublasLtHandle_t handle,
                                             const measure::Benchmark& benchmark, core::Data data) {
  const core::Shape shape = checkup_shape(context, benchmark);
  return std::make_unique<Gemm>(
      context, handle, measure::MultiplyJob{.benchmark = std::string(benchmark.id), .shape = shape, .data = data});
}

std::unique_ptr<measure::Multiply> make_gemm(Context& context, cublasLtHandle_t handle, measure::Timer& timer,
                                             const measure::MultiplyJob& job) {
  require_runnable(context, job, 1);
  const double clock_share = clock_share_before(context, handle, timer, job);
  require_time(context, job, clock_share);
  return std::make_unique<Gemm>(context, handle, job, clock_share);
}

}  // namespace truepeak::cuda
