#include "core/compare/noise.hpp"

#include <algorithm>
#include <cmath>

#include "core/records/result.hpp"

namespace truepeak::core::compare {
namespace {

struct UsualNoise {
  double runs;
  double devices;
};

UsualNoise usual_noise(const Topic& topic, Timed window, bool on_cpu) {
  const bool burst = window == Timed::burst;
  if (on_cpu) return burst ? UsualNoise{0.2, 0.25} : UsualNoise{0.08, 0.08};
  // These follow the host.
  if (topic.id == "latency.launch") return {0.15, 0.5};
  if (in_group(topic.id, "pcie")) return {0.08, 0.25};
  if (topic.id == "p2p") return {0.08, 0.08};
  // Each run has a scene of its own.
  if (topic.id == "raytrace") return {0.1, 0.1};
  // A burst of these meets the power limit sooner on a warm board.
  if (in_group(topic.id, "gemm")) return burst ? UsualNoise{0.06, 0.08} : UsualNoise{0.03, 0.06};
  if (is_workload(topic.id)) return {0.04, 0.06};
  if (in_group(topic.id, "memory")) return {0.02, 0.04};
  return {0.025, 0.05};
}

}  // namespace

double noise_between_runs(const Topic& topic, Timed window, bool on_cpu) {
  return usual_noise(topic, window, on_cpu).runs;
}

double noise_between_devices(const Topic& topic, Timed window, bool on_cpu) {
  return usual_noise(topic, window, on_cpu).devices;
}

double scatter_at_power_limit(const Topic& topic, bool on_cpu) {
  return !on_cpu && (in_group(topic.id, "tensor") || in_group(topic.id, "gemm")) ? 0.016 : 0;
}

double noise_of_samples(const Level& one, const Level& other, Timed window) {
  // Some three standard errors, of the median of a few bursts or of the mean of dozens of samples. Wilder samples are
  // themselves a fault, and must not hide it.
  constexpr double most = 0.25;
  return std::min(most, (window == Timed::burst ? 1.5 : 0.4) * std::hypot(one.spread, other.spread));
}

}  // namespace truepeak::core::compare
