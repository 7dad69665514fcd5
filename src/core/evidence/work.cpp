#include "core/evidence/work.hpp"

#include <utility>

namespace truepeak::core {
namespace {

constexpr std::pair<const char*, std::optional<double> Footprint::*> footprint_keys[] = {
    {"call_operations", &Footprint::operations},
    {"call_bytes", &Footprint::bytes},
    {"call_pixels", &Footprint::pixels},
    {"call_interactions", &Footprint::interactions},
    {"passes", &Footprint::passes},
    {"gathered_bytes", &Footprint::gathered_bytes},
    {"gathered_span_bytes", &Footprint::gathered_span},
    {"minimal_call_seconds", &Footprint::minimal_seconds},
    {"serial_seconds", &Footprint::serial_seconds},
    {"transfer_seconds", &Footprint::transfer_seconds},
};

}  // namespace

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

Details details_of(const Footprint& footprint) {
  Details details;
  for (const auto& [key, member] : footprint_keys) {
    if (const auto value = footprint.*member) details[key] = *value;
  }
  return details;
}

std::optional<Footprint> footprint_in(const Details& details) {
  Footprint footprint;
  for (const auto& [key, member] : footprint_keys) footprint.*member = find_detail(details, key);
  return footprint.bytes ? std::optional(footprint) : std::nullopt;
}

}  // namespace truepeak::core
