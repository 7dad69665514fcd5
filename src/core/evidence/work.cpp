#include "core/evidence/work.hpp"

namespace truepeak::core {

std::optional<double> amount_of(const Work& work, Metric metric) {
  if (!is_compute(metric)) return traffic_of(work, metric);
  if (work.flops || !work.shape) return work.flops;
  return work.shape->operations() * static_cast<double>(work.batch);
}

std::optional<double> resident_bytes(const Work& work, Metric metric) {
  return work.bytes ? std::nullopt : traffic_of(work, metric);
}

std::optional<double> traffic_of(const Work& work, Metric metric) {
  if (work.bytes) return work.bytes;
  if (!is_compute(metric)) {
    if (!work.size) return std::nullopt;
    return *work.size * (metric == Metric::memory_copy ? 2 : 1);
  }
  if (!work.shape) return std::nullopt;
  const auto m = static_cast<double>(work.shape->m);
  const auto n = static_cast<double>(work.shape->n);
  const auto [input, output] = element_bytes(metric);
  return static_cast<double>(work.batch) * ((m + n) * static_cast<double>(work.shape->k) * input + m * n * output);
}

}  // namespace truepeak::core
