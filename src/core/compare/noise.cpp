#include "core/compare/noise.hpp"

#include <algorithm>
#include <cmath>

#include "core/records/result.hpp"

namespace truepeak::core::compare {
namespace {

// Healthy H100 and H200 boards showed what the comments give. The rest are estimates.
constexpr UsualNoise arithmetic_noise{0.025, 0.05};     // 1.4% between runs; about 3% between boards at the power limit
constexpr UsualNoise memory_noise{0.02, 0.04};          // 1.2% from a cold start; 1.7% between boards
constexpr UsualNoise multiply_noise{0.03, 0.06};        // 1.5% between runs
constexpr UsualNoise multiply_burst_noise{0.06, 0.08};  // 4%: a warm board meets the power limit sooner
constexpr UsualNoise launch_noise{0.15, 0.5};           // 10% on one host; 22% between two
constexpr UsualNoise pcie_noise{0.08, 0.25};  // 38 to 55 GB/s in virtual machines, and up to 23% between runs in one
constexpr UsualNoise peer_noise{0.08, 0.08};
constexpr UsualNoise raytrace_noise{0.1, 0.1};  // each run has a scene of its own
constexpr UsualNoise workload_noise{0.04, 0.06};
constexpr UsualNoise cpu_noise{0.08, 0.08};
constexpr UsualNoise cpu_burst_noise{0.2, 0.25};
constexpr double power_limit_scatter = 0.016;

// Some three standard errors, of the median of a few bursts or of the mean of dozens of samples.
constexpr double spreads_of_bursts = 1.5;
constexpr double spreads_of_samples = 0.4;
// Wilder samples are themselves a fault, and must not hide it.
constexpr double most_noise_of_samples = 0.25;

}  // namespace

UsualNoise usual_noise(const Topic& topic, Timed window, bool on_cpu) {
  const bool burst = window == Timed::burst;
  if (on_cpu) return burst ? cpu_burst_noise : cpu_noise;
  if (topic.id == "latency.launch") return launch_noise;
  if (in_group(topic.id, "pcie")) return pcie_noise;
  if (topic.id == "p2p") return peer_noise;
  if (topic.id == "raytrace") return raytrace_noise;
  if (in_group(topic.id, "gemm")) return burst ? multiply_burst_noise : multiply_noise;
  if (is_workload(topic.id)) return workload_noise;
  return in_group(topic.id, "memory") ? memory_noise : arithmetic_noise;
}

double scatter_at_power_limit(const Topic& topic, bool on_cpu) {
  return !on_cpu && (in_group(topic.id, "tensor") || in_group(topic.id, "sparse") || in_group(topic.id, "gemm"))
             ? power_limit_scatter
             : 0;
}

double noise_of_samples(const Level& one, const Level& other, Timed window) {
  const double spreads = window == Timed::burst ? spreads_of_bursts : spreads_of_samples;
  return std::min(most_noise_of_samples, spreads * std::hypot(one.spread, other.spread));
}

double noise_of_step(const ProfiledStep& step) {
  auto added = added_by_cause(step.ledger);
  const double waiting = (added[Cause::host_wait] + added[Cause::launch_overhead]) / step.unprofiled_seconds;
  return std::lerp(multiply_noise.runs, launch_noise.runs, std::clamp(waiting, 0.0, 1.0));
}

}  // namespace truepeak::core::compare
