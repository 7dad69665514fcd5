#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/openblas.hpp"
#include "backends/cpu/processor.hpp"
#include "core/catalog/peaks.hpp"
#include "measure/stopwatch.hpp"
#include "platform/processors.hpp"

namespace truepeak::cpu {
namespace {

// Virtual machines have no cycle counter, and the TSC is not the core's clock, but a dependent add of
// two registers takes one cycle everywhere. The quickest of a few tries is the one without an interrupt.
double measure_clock_mhz() {
  constexpr int adds_per_loop = 100;
  constexpr int loops = 500;
  double shortest = 1;
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::uint64_t sum = 1;
    const measure::Stopwatch watch;
    for (int loop = 0; loop < loops; ++loop) {
#if defined(__x86_64__)
      asm volatile(".rept 100\n add %0, %0\n .endr" : "+r"(sum)::"cc");
#else
      asm volatile(".rept 100\n add %0, %0, %0\n .endr" : "+r"(sum));
#endif
    }
    shortest = std::min(shortest, watch.seconds());
  }
  return adds_per_loop * loops / shortest / 1e6;
}

// Spins, and returns the share of the time in which this thread was not switched out.
double spin(double seconds) {
  constexpr double longest_step = 100e-6;
  const measure::Stopwatch watch;
  double last = 0;
  double away = 0;
  while (last < seconds) {
    const double next = watch.seconds();
    if (next - last > longest_step) away += next - last;
    last = next;
  }
  return last > 0 ? 1 - away / last : 1;
}

// Times work on the host's clock, and measures the cores' clock right after it.
class TeamTimer : public measure::Timer {
 public:
  explicit TeamTimer(Team& team) : team_(team) {}

  [[nodiscard]] double shortest_seconds() const override { return 0.05; }

  // The cores rest by spinning: one that sleeps drops its clock, and is slow to wake.
  measure::Timing once(const Work& work, double idle_seconds) override {
    if (idle_seconds > 0) team_.average([&] { return spin(idle_seconds); });
    const measure::Stopwatch watch;
    work();
    const double seconds = watch.seconds();
    return {seconds, std::round(team_.average(measure_clock_mhz))};
  }

  double time_share() override {
    return team_.average([] { return spin(0.05); });
  }

  // The clock once the cores have woken from idling.
  double awake_clock_mhz() {
    return std::round(team_.average([] {
      spin(0.05);
      return measure_clock_mhz();
    }));
  }

 private:
  Team& team_;
};

std::uint64_t last_level_cache_bytes(const std::vector<int>& cores) {
  constexpr std::uint64_t assumed = std::uint64_t{128} << 20U;
  const auto by_level = platform::data_cache_bytes(cores);
  return by_level.size() > 1 ? by_level.rbegin()->second : assumed;
}

class CpuTarget : public measure::Target {
 public:
  CpuTarget(const Signature& signature, const std::vector<int>& cores)
      : team_(cores),
        timer_(team_),
        machine_{widest_kernels(signature), team_, last_level_cache_bytes(cores), &libraries_} {
    const CoreRate rate = core_rate(signature);
    device_ = {.name = signature.brand,
               .backend = core::Backend::cpu,
               .cpu = core::CpuFacts{.cores = static_cast<int>(cores.size()),
                                     .instruction_set = machine_.kernels.name,
                                     .fp64_per_cycle = rate.fp64_per_cycle,
                                     .rate_confirmed = rate.confirmed,
                                     .clock_mhz = timer_.awake_clock_mhz()}};
  }

  [[nodiscard]] core::Device device() const override { return device_; }
  measure::Timer& timer() override { return timer_; }

  std::unique_ptr<measure::Workload> make(const measure::Benchmark& benchmark, core::Data data) override {
    if (!benchmark.on_cpu) throw measure::CannotRun("it needs an NVIDIA GPU");
    const core::Metric metric = benchmark.metric.value();
    if (is_memory(metric)) return make_memory(machine_, metric, data, benchmark.chosen.size);
    if (core::in_group(benchmark.id, "fft")) return make_fft(machine_, benchmark, data);
    if (benchmark.id == "spmv") return make_spmv(machine_, benchmark, data);
    if (benchmark.id == "nbody") return make_nbody(machine_, benchmark, data);
    if (benchmark.id == id_of(metric)) return make_fma(machine_, metric, data);
    blas_ = &openblas(machine_);
    libraries_["openblas"] = blas_->version;
    if (core::in_group(benchmark.id, "gemm")) return make_gemm(machine_, metric, data, benchmark.chosen.size);
    return make_solver(machine_, benchmark, peak(core::identify(device_), metric), data);
  }

  [[nodiscard]] core::Libraries libraries() const override { return libraries_; }

  [[nodiscard]] std::vector<std::string> notes() const override {
    if (blas_ == nullptr || std::cmp_greater_equal(blas_->threads, team_.size())) return {};
    return {fmt::format("This OpenBLAS runs only {} threads on the {} cores.", blas_->threads, team_.size())};
  }

 private:
  Team team_;
  TeamTimer timer_;
  core::Libraries libraries_;
  Machine machine_;
  core::Device device_;
  const OpenBlas* blas_ = nullptr;
};

}  // namespace

std::unique_ptr<measure::Target> open_cpu() {
  return std::make_unique<CpuTarget>(read_signature(), platform::usable_cores());
}

}  // namespace truepeak::cpu
