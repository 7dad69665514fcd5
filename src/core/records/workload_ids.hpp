#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/base/ids.hpp"

namespace truepeak::core {

// Whether a benchmark is in the group `workloads`, and so not in the check-up.
inline bool is_workload(std::string_view id) {
  constexpr auto groups = std::to_array<std::string_view>(
      {"fft", "spmv", "nbody", "solver", "image", "raytrace", "cache", "latency.memory", "memory.triad", "p2p"});
  return std::ranges::any_of(groups, [&](std::string_view group) { return in_group(id, group); });
}

}  // namespace truepeak::core
