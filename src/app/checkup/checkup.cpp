#include "app/checkup/checkup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "app/devices/failures.hpp"
#include "backends/cuda/nvtx.hpp"
#include "core/evidence/statistics.hpp"
#include "measure/harness.hpp"

namespace truepeak::app {
namespace {

// Leaves time to release the device and write the results within 18 s.
constexpr double deadline_seconds = 17.4;
// What a window usually takes, with its checks: one at the power limit, and one that stays clear of it.
constexpr double limited_window_seconds = 0.5;
constexpr double calm_window_seconds = 0.26;
// A GPU that has waited this long for the others must warm up again.
constexpr double cooling_seconds = 0.2;

struct Entry {
  measure::Benchmark benchmark;
  std::size_t number = 0;  // the same on every GPU
  core::Result result;
  std::unique_ptr<measure::Workload> workload;  // null once it has dropped out
  double pace = 0;
};

// The sustained loads follow one another without a pause. These come first, and warm the board up. Those that a low
// clock would slow are over before the board reacts to their power.
constexpr std::string_view warming_loads[] = {"fp32", "memory.read", "memory.write", "memory.memcpy", "memory.copy"};
// These can reach the power limit. Each runs at about the clock of the one before, because a jump sets the clock
// swinging for seconds. The tensor kernels start, as they damp a swing, and work at a high clock comes late, as it
// keeps one going.
constexpr std::string_view hungry_loads[] = {
    "tensor.fp4",     "tensor.bf16", "tensor.fp16.acc16", "tensor.fp8.acc16", "tensor.fp8",
    "tensor.fp16",    "gemm.int8",   "gemm.bf16",         "gemm.fp8.fast",    "gemm.fp8",
    "gemm.fp8.acc16", "gemm.fp4",    "gemm.fp16",         "gemm.fp16.acc16",  "gemm.tf32",
    "gemm.fp64",      "tensor.tf32", "tensor.int8",       "tensor.fp64",      "gemm.fp32",
    "fp64",           "fp16"};

// The size of the list for a load that is not in it.
int place_in(std::span<const std::string_view> loads, const Entry* entry) {
  return static_cast<int>(std::ranges::find(loads, entry->benchmark.id) - loads.begin());
}

// Loads that are in neither list come last.
int power_rank(const Entry* entry) {
  const int warming = place_in(warming_loads, entry);
  return warming < std::ssize(warming_loads) ? warming : warming + place_in(hungry_loads, entry);
}

double usual_seconds(const Entry* entry) {
  const bool hungry =
      place_in(hungry_loads, entry) < std::ssize(hungry_loads) || core::in_group(entry->result.id, "sparse");
  return hungry ? limited_window_seconds : calm_window_seconds;
}

// GPUs share the host's memory, cores and PCIe switches, so side by side these would only measure one another.
bool depends_on_host(const measure::Benchmark& benchmark) {
  return core::in_group(benchmark.id, "pcie") || core::in_group(benchmark.id, "latency");
}

// What differs between the dense benchmarks and the sparse ones.
struct Pass {
  Lockstep::Phase bursts;
  Lockstep::Phase sustained;
  double deadline_seconds;
};

class Checkup {
 public:
  Checkup(measure::Target& target, measure::Sensor* sensor, const Plan& plan, const Observer& observer,
          Lockstep::Member* member, Pass pass, std::optional<std::string> fault)
      : target_(target),
        plan_(plan),
        observer_(observer),
        member_(member),
        harness_(target.timer(), sensor, observer.interrupted),
        errors_(sensor),
        pass_(pass),
        fault_(std::move(fault)) {}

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
        if (member_ != nullptr) member_->take_turn({pass_.bursts, 0, 2 * entry.number});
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
    double reserved = std::transform_reduce(queue.begin(), queue.end(), 0.0, std::plus<>{}, usual_seconds);
    // Where loading the libraries was slow, the windows still get their usual time: cutting them would spoil the
    // figures.
    const double deadline = std::max(pass_.deadline_seconds, since.seconds() + reserved);
    for (Entry* entry : queue) {
      if (fault_ || observer_.interrupted()) return;
      reserved -= usual_seconds(entry);
      measure::StoppingRule rule =
          member_ != nullptr ? window_with_other_gpus(*entry) : window_within(deadline - since.seconds() - reserved);
      rule.paced_by_clock = entry->result.metric && is_compute(*entry->result.metric);
      attempt(*entry, "sustained", [&] {
        auto& measured = std::get<core::Measured>(entry->result.outcome);
        rule.burst_clock_mhz = core::median_sample(measured.burst.samples).clock_mhz;
        measured.sustained = harness_.sustain(*entry->workload, entry->pace, rule);
      });
    }
  }

  void add_to(core::DeviceRun& run) {
    for (Entry& entry : entries_) run.results.push_back(std::move(entry.result));
    if (!run.health) run.health = errors_.health();
    if (run.health && errors_.health()) run.health->after = errors_.health()->after;
    run.cut_short = fault_ || observer_.interrupted();
  }

 private:
  [[nodiscard]] measure::StoppingRule window_within(double seconds) const {
    const double spare = seconds - harness_.warm_up_seconds();
    return {plan_.duration.value_or(std::clamp(spare, measure::shortest_window_seconds, measure::power_cycle_seconds)),
            !plan_.duration};
  }

  // Waits for the other GPUs. No shared window ends early, or the node would not draw its full power for the rest.
  [[nodiscard]] measure::StoppingRule window_with_other_gpus(const Entry& entry) {
    const Lockstep::Step step{pass_.sustained, power_rank(&entry), entry.number};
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
    if (member_ != nullptr && !depends_on_host(entry.benchmark)) member_->join({pass_.bursts, 0, 2 * entry.number + 1});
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
  Pass pass_;
  std::vector<Entry> entries_;
  std::optional<std::string> fault_;  // the benchmark in which the device failed
  std::size_t done_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

core::DeviceRun check_device(const OpenDevice& opened, std::span<const measure::Benchmark> benchmarks, const Plan& plan,
                             const Observer& observer, const measure::Stopwatch& since, Lockstep::Member* member,
                             const std::function<void(core::DeviceRun&)>& before_sparse) {
  std::vector<measure::Benchmark> dense;
  std::vector<measure::Benchmark> sparse;
  for (const measure::Benchmark& each : benchmarks)
    (core::in_group(each.id, "sparse") ? sparse : dense).push_back(each);
  core::DeviceRun run{{.device = opened.target().device()}};
  const auto measure_all = [&](const std::vector<measure::Benchmark>& these, const Pass& pass) {
    const auto failed = std::ranges::find_if(run.results, &core::Result::failed);
    const auto fault = run.cut_short && failed != run.results.end() ? std::optional(failed->id) : std::nullopt;
    Checkup checkup(opened.target(), opened.sensor(), plan, observer, member, pass, fault);
    checkup.burst_all(these);
    if (!plan.bursts_only) checkup.sustain_all(since);
    checkup.add_to(run);
  };
  using enum Lockstep::Phase;
  const double for_sparse = sparse.empty() ? 0 : measure::power_cycle_seconds + limited_window_seconds;
  measure_all(dense, {bursts, sustained, deadline_seconds - for_sparse});
  before_sparse(run);
  if (!sparse.empty()) measure_all(sparse, {sparse_bursts, sparse_sustained, deadline_seconds});
  return run;
}

}  // namespace truepeak::app
