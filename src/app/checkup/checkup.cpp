#include "app/checkup/checkup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "app/checkup/schedule.hpp"
#include "app/checkup/workloads.hpp"
#include "app/devices/failures.hpp"
#include "backends/cuda/nvtx.hpp"
#include "core/evidence/statistics.hpp"
#include "measure/harness.hpp"

namespace truepeak::app {
namespace {

// A GPU that has waited this long for the others must warm up again.
constexpr double cooling_seconds = 0.2;

struct Entry {
  measure::Benchmark benchmark;
  std::size_t number = 0;  // the same on every GPU
  core::Result result;
  std::unique_ptr<measure::Workload> workload;  // null once it has dropped out
  double pace = 0;
};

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
          Lockstep::Member* member, Pass pass, Failures& failures)
      : target_(target),
        plan_(plan),
        observer_(observer),
        member_(member),
        harness_(target.timer(), sensor, observer.interrupted),
        pass_(pass),
        failures_(failures) {}

  void burst_all(const std::vector<measure::Benchmark>& benchmarks) {
    steps_ = benchmarks.size() * (plan_.bursts_only ? 1 : 2);
    for (const measure::Benchmark& benchmark : benchmarks) {
      if (observer_.interrupted()) return;
      Entry& entry = entries_.emplace_back(
          Entry{benchmark, entries_.size(), {.id = std::string(benchmark.id), .metric = benchmark.metric}});
      // Loading code and allocating hold the driver up for every thread, which would mislead another's choice of
      // kernel.
      if (member_ != nullptr) member_->take_turn({pass_.bursts, 0, 2 * entry.number});
      attempt(entry, "burst", [&] { burst(entry); });
    }
  }

  void sustain_all(const measure::Stopwatch& since) {
    std::vector<Entry*> queue;
    std::vector<std::string_view> loads;
    for (Entry& entry : entries_) {
      if (!entry.workload) continue;
      queue.push_back(&entry);
      loads.push_back(entry.benchmark.id);
    }
    std::ranges::stable_sort(queue, {}, [](const Entry* entry) { return power_rank(entry->benchmark.id); });
    steps_ = done_ + queue.size();
    Schedule schedule(loads, since.seconds(), pass_.deadline_seconds);
    for (Entry* entry : queue) {
      if (failures_.device_failed() || observer_.interrupted()) return;
      const double seconds = schedule.window_seconds(entry->benchmark.id, since.seconds(), harness_.warm_up_seconds());
      measure::StoppingRule rule = member_ != nullptr
                                       ? window_with_other_gpus(*entry)
                                       : measure::StoppingRule{plan_.duration.value_or(seconds), !plan_.duration};
      rule.paced_by_clock = entry->result.metric && is_compute(*entry->result.metric);
      attempt(*entry, "sustained", [&] {
        auto& measured = std::get<core::Measured>(entry->result.outcome);
        rule.burst_clock_mhz = core::median_sample(measured.burst.samples).clock_mhz;
        measured.sustained = harness_.sustain(*entry->workload, entry->pace, rule);
      });
    }
  }

  void add_to(std::vector<core::Result>& results) {
    for (Entry& entry : entries_) results.push_back(std::move(entry.result));
  }

 private:
  // Waits for the other GPUs. No shared window ends early, or the node would not draw its full power for the rest.
  [[nodiscard]] measure::StoppingRule window_with_other_gpus(const Entry& entry) {
    const Lockstep::Step step{pass_.sustained, power_rank(entry.benchmark.id), entry.number};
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
    failures_.run_and_check(entry.result, step);
    if (entry.result.measured() == nullptr) entry.workload.reset();
  }

  measure::Target& target_;
  const Plan& plan_;
  const Observer& observer_;
  Lockstep::Member* member_;
  measure::Harness harness_;
  Pass pass_;
  Failures& failures_;
  std::vector<Entry> entries_;
  std::size_t done_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

core::DeviceRun check_device(const OpenDevice& opened, std::span<const measure::Benchmark> benchmarks, const Plan& plan,
                             const Observer& observer, const measure::Stopwatch& since, Lockstep::Member* member) {
  std::vector<measure::Benchmark> dense;
  std::vector<measure::Benchmark> workloads;
  std::vector<measure::Benchmark> sparse;
  for (const measure::Benchmark& each : benchmarks) {
    auto& of_checkup = core::in_group(each.id, "sparse") ? sparse : dense;
    (core::is_workload(each.id) ? workloads : of_checkup).push_back(each);
  }
  core::DeviceRun run{{.device = opened.target().device()}};
  Failures failures(opened.sensor());
  const auto measure_all = [&](const std::vector<measure::Benchmark>& these, const Pass& pass) {
    Checkup checkup(opened.target(), opened.sensor(), plan, observer, member, pass, failures);
    checkup.burst_all(these);
    if (!plan.bursts_only) checkup.sustain_all(since);
    checkup.add_to(run.results);
  };
  using Phase = Lockstep::Phase;
  const Deadlines deadlines = deadlines_for(sparse.size(), workloads.size());
  measure_all(dense, {Phase::bursts, Phase::sustained, deadlines.dense});
  // Workloads hold large inputs on the host, and are checked there.
  if (member != nullptr) member->take_turn({Phase::workloads});
  run_workloads(opened, workloads, plan, observer, failures, run.results);
  // Loads that depend on the host come last, and are a rest for the GPU themselves.
  if (!sparse.empty() && !dense.empty() && !plan.bursts_only && std::ranges::none_of(dense, depends_on_host))
    std::this_thread::sleep_for(measure::rest_after_a_load);
  measure_all(sparse, {Phase::sparse_bursts, Phase::sparse_sustained, deadlines.sparse});
  run.health = failures.health();
  run.cut_short = failures.device_failed() || observer.interrupted();
  return run;
}

}  // namespace truepeak::app
