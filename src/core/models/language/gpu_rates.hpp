#pragma once

#include <map>

#include "core/catalog/board.hpp"

namespace truepeak::core {

// All that a language model's speed takes from a board. Rates are for a second.
struct GpuRates {
  double peak_bandwidth = 0;
  double bandwidth = 0;  // that a tuned kernel reads
  double sms = 0;
  double rated_hz = 0;  // of its tensor peaks
  double light_hz = 0;  // the clock under light work
  double heavy_hz = 0;  // and in tensor multiplies with lighter work between them
  double capability = 0;
  std::map<Metric, double> per_cycle;  // of an SM
  double l2_bytes = 0;
  double memory_bytes = 0;  // that programs can use; infinite where that is not known
  double host_link = 0;     // 0 where the GPU shares the host's memory
  double peer_link = 0;     // in one direction
  bool nvlink = false;

  [[nodiscard]] double rate_of(Metric metric) const { return per_cycle.contains(metric) ? per_cycle.at(metric) : 0; }
};

// Of a healthy board in its default state. It must have a peak bandwidth and an FP32 peak.
GpuRates gpu_rates(const Board& board, bool ecc);

}  // namespace truepeak::core
