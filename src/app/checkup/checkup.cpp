#include "app/checkup/checkup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/devices/failures.hpp"
#include "backends/cuda/nvtx.hpp"
#include "core/evidence/statistics.hpp"
#include "measure/harness.hpp"

namespace truepeak::app {
namespace {

// Leaves time to release the device and write the results within 30 s.
constexpr double deadline_seconds = 28.4;
// What a window that ends early takes, with its checks.
constexpr double calm_window_seconds = 0.38;
// A GPU that has waited this long for the others must warm up again.
constexpr double cooling_seconds = 0.2;

struct Entry {
  measure::Benchmark benchmark;
  std::size_t number = 0;  // the same on every GPU
  core::Result result;
  std::unique_ptr<measure::Workload> workload;  // null once it has dropped out
  double pace = 0;
};

// The work that draws the most power comes first, so that the windows which need a warm board follow one another.
int power_rank(const Entry* entry) {
  const auto metric = entry->result.metric;
  const bool by_library = core::in_group(entry->benchmark.id, "gemm");
  if (metric && has_tensor_rating(*metric)) return by_library ? 0 : 1;
  if (by_library || metric == core::Metric::tensor_fp64) return 2;
  if (metric == core::Metric::fp64 || metric == core::Metric::fp16) return 3;
  // Reads can reach the power limit too. From a cool start the controller overshoots, which costs them 1%.
  return metric && is_memory(*metric) ? 4 : 5;
}

// GPUs share the host's memory, cores and PCIe switches, so side by side these would only measure one another.
bool depends_on_host(const measure::Benchmark& benchmark) {
  return core::in_group(benchmark.id, "pcie") || core::in_group(benchmark.id, "latency");
}

class Checkup {
 public:
  Checkup(measure::Target& target, measure::Sensor* sensor, const Plan& plan, const Observer& observer,
          Lockstep::Member* member)
      : target_(target),
        plan_(plan),
        observer_(observer),
        member_(member),
        harness_(target.timer(), sensor, observer.interrupted),
        errors_(sensor) {}

  void burst_all(const std::vector<measure::Benchmark>& benchmarks) {
    steps_ = benchmarks.size() * (plan_.bursts_only ? 1 : 2);
    for (const measure::Benchmark& benchmark : benchmarks) {
      if (observer_.interrupted()) return;
      Entry& entry = entries_.emplace_back(
          Entry{benchmark, entries_.size(), {.id = std::string(benchmark.id), .metric = benchmark.metric}});
      if (fault_) {
        entry.result.outcome = core::Failed{"not run, because the device failed in " + *fault_};
      } else {
        // Loading code and allocating hold the driver up for every thread, which would mislead another's choice of
        // kernel.
        if (member_ != nullptr) member_->take_turn({Lockstep::Phase::bursts, 0, 2 * entry.number});
        attempt(entry, "burst", [&] { burst(entry); });
      }
    }
  }

  void sustain_all(const measure::Stopwatch& since) {
    std::vector<Entry*> queue;
    for (Entry& entry : entries_) {
      if (entry.workload) queue.push_back(&entry);
    }
    std::ranges::stable_sort(queue, {}, power_rank);
    steps_ = done_ + queue.size();
    for (Entry* entry : queue) {
      if (fault_ || observer_.interrupted()) return;
      measure::StoppingRule rule = member_ != nullptr ? window_with_other_gpus(*entry) : window_by_deadline(since);
      attempt(*entry, "sustained", [&] {
        auto& measured = std::get<core::Measured>(entry->result.outcome);
        rule.burst_clock_mhz = core::median_sample(measured.burst.samples).clock_mhz;
        measured.sustained = harness_.sustain(*entry->workload, entry->pace, rule);
      });
    }
  }

  core::DeviceRun finish() {
    core::DeviceRun run{{.device = target_.device(), .health = errors_.health()}};
    for (Entry& entry : entries_) run.results.push_back(std::move(entry.result));
    run.cut_short = fault_ || observer_.interrupted();
    return run;
  }

 private:
  [[nodiscard]] measure::StoppingRule window_by_deadline(const measure::Stopwatch& since) const {
    const double spare = deadline_seconds - since.seconds() - harness_.warm_up_seconds() -
                         calm_window_seconds * static_cast<double>(steps_ - done_ - 1);
    return {plan_.duration.value_or(std::clamp(spare, measure::shortest_window_seconds, measure::power_cycle_seconds)),
            !plan_.duration};
  }

  // Waits for the other GPUs. No shared window ends early, or the node would not draw its full power for the rest.
  [[nodiscard]] measure::StoppingRule window_with_other_gpus(const Entry& entry) {
    const Lockstep::Step step{Lockstep::Phase::sustained, power_rank(&entry), entry.number};
    const bool alone = depends_on_host(entry.benchmark);
    if (alone) {
      member_->take_turn(step);
    } else if (member_->join(step) > cooling_seconds) {
      harness_.cool();  // on all GPUs, so that their windows still coincide
    }
    return {plan_.duration.value_or(measure::power_cycle_seconds), alone && !plan_.duration};
  }

  void burst(Entry& entry) {
    if (plan_.data != core::Data::random) measure::prove(*target_.make(entry.benchmark, core::Data::random));
    entry.workload = target_.make(entry.benchmark, plan_.data);
    core::Measured measured{.details = entry.workload->prepare(target_.timer())};
    const measure::Description description = entry.workload->describe();
    entry.result.params = description.params;
    if (entry.result.metric) entry.result.params["data"] = std::string(id_of(plan_.data));
    if (description.metric) entry.result.metric = description.metric;
    entry.pace = harness_.pace(*entry.workload);
    if (member_ != nullptr && !depends_on_host(entry.benchmark))
      member_->join({Lockstep::Phase::bursts, 0, 2 * entry.number + 1});
    measured.burst = harness_.bursts(*entry.workload, entry.pace);
    entry.result.outcome = std::move(measured);
  }

  void attempt(Entry& entry, std::string_view phase, const std::function<void()>& step) {
    observer_.on_step(fmt::format("{}, {}", entry.result.id, phase), done_++, steps_);
    const cuda::NvtxRange benchmark(entry.result.id);
    const cuda::NvtxRange window(phase);
    if (!app::attempt(entry.result, step)) fault_ = entry.result.id;
    errors_.check(entry.result);
    if (entry.result.measured() == nullptr) entry.workload.reset();
  }

  measure::Target& target_;
  const Plan& plan_;
  const Observer& observer_;
  Lockstep::Member* member_;
  measure::Harness harness_;
  ErrorCounters errors_;
  std::vector<Entry> entries_;
  std::optional<std::string> fault_;  // the benchmark in which the device failed
  std::size_t done_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

core::DeviceRun check_device(measure::Target& target, measure::Sensor* sensor,
                             const std::vector<measure::Benchmark>& benchmarks, const Plan& plan,
                             const Observer& observer, const measure::Stopwatch& since, Lockstep::Member* member) {
  Checkup checkup(target, sensor, plan, observer, member);
  checkup.burst_all(benchmarks);
  if (!plan.bursts_only) checkup.sustain_all(since);
  return checkup.finish();
}

}  // namespace truepeak::app
