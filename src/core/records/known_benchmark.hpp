#pragma once

#include <algorithm>
#include <string_view>

#include "core/base/metric.hpp"
#include "core/records/workload_ids.hpp"

namespace truepeak::core {

// Whether the rules were written for this benchmark. A saved run may hold one of a later version.
inline bool is_known_benchmark(std::string_view id) {
  constexpr std::string_view library = "gemm.";
  const auto multiplies_in = [&](Metric metric) { return id.substr(library.size()) == format_of(metric); };
  return from_id<Metric>(id) || is_workload(id) || id == "memory.memcpy" || id == "latency.launch" ||
         id == "gemm.fp8.fast" || (id.starts_with(library) && std::ranges::any_of(compute_metrics, multiplies_in));
}

}  // namespace truepeak::core
