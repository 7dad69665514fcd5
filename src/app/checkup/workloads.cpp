#include "app/checkup/workloads.hpp"

#include "backends/cuda/nvtx.hpp"
#include "core/evidence/peer_path.hpp"
#include "measure/harness.hpp"
#include "telemetry/nvml.hpp"
#include "telemetry/pci.hpp"

namespace truepeak::app {
namespace {

// These name a result even if it cannot be measured.
core::Result result_for(const measure::Benchmark& benchmark, core::Data data) {
  core::Result result{.id = std::string(benchmark.id), .metric = benchmark.metric, .counted_in = benchmark.unit};
  const measure::Case& chosen = benchmark.chosen;
  if (benchmark.metric && is_compute(*benchmark.metric))
    result.params["format"] = std::string(id_of(*benchmark.metric));
  if (benchmark.metric || core::in_group(benchmark.id, "cache")) result.params["data"] = std::string(id_of(data));
  if (!chosen.variant.empty()) result.params["variant"] = std::string(chosen.variant);
  if (chosen.matrix) result.params["matrix"] = chosen.matrix->name;
  if (chosen.peer) result.params.merge(core::peer_params(*chosen.peer));
  return result;
}

// What joins two GPUs that have just copied; empty without NVML.
core::Details path_details(const core::Device& source, const core::Device& peer) {
  auto path = telemetry::path_between(source, peer);
  if (!path) return {};
  path->source.slot_lanes = source.settings.slot_lanes;
  if (const auto& address = peer.gpu.value().pci_address) path->peer.slot_lanes = telemetry::slot_lanes(*address);
  return core::details_of(*path);
}

void measure_case(const OpenDevice& opened, const measure::Benchmark& benchmark, const Plan& plan,
                  const Observer& observer, core::Result& result) {
  const cuda::NvtxRange range(result.id);
  measure::Target& target = opened.target_for(benchmark);
  const auto workload = target.make(benchmark, plan.data);
  result.params.merge(workload->describe().params);
  if (const auto metric = workload->describe().metric) result.metric = metric;
  if (plan.data != core::Data::random) measure::prove(*target.make(benchmark, core::Data::random));

  measure::Harness harness(target.timer(), opened.sensor(), observer.interrupted);
  core::Measured measured{.details = workload->prepare(target.timer())};
  const double pace = harness.pace(*workload);
  {
    const cuda::NvtxRange window("burst");
    measured.burst = harness.bursts(*workload, pace);
  }
  if (!plan.bursts_only) {
    const cuda::NvtxRange window("sustained");
    measured.sustained = harness.sustain(*workload, pace, measure::rule_from_rest(measured.burst, plan.duration));
  }
  if (const auto& peer = benchmark.chosen.peer) measured.details.merge(path_details(target.device(), *peer));
  result.outcome = std::move(measured);
}

}  // namespace

void run_workloads(const OpenDevice& opened, std::span<const measure::Benchmark> cases, const Plan& plan,
                   const Observer& observer, Failures& failures, std::vector<core::Result>& results) {
  for (std::size_t done = 0; done < cases.size() && !observer.interrupted(); ++done) {
    core::Result& result = results.emplace_back(result_for(cases[done], plan.data));
    observer.on_step(result.id, done, cases.size());
    failures.run_and_check(result, [&] { measure_case(opened, cases[done], plan, observer, result); });
  }
}

}  // namespace truepeak::app
