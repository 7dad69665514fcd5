#pragma once

#include <optional>
#include <string>

#include "core/board.hpp"
#include "core/conditions.hpp"
#include "core/device.hpp"

namespace truepeak::core {

// All that the rules may know about a result. The result itself is left out on purpose, so that no
// step can be sized from what it explains.
struct Evidence {
  Board board;
  BoardSettings settings;
  std::string benchmark;
  Metric metric = Metric::fp32;
  // NVML lags by about 300 ms, so its power says nothing about a burst.
  bool sustained = false;
  std::optional<double> clock_mhz;  // counted
  Conditions conditions;
  std::optional<double> time_share;
  bool ecc = false;
  std::optional<double> highest_memory_clock_mhz;  // as this very board reports it

  // So slow that the SMs may not keep the memory or the link busy.
  [[nodiscard]] bool sms_are_slow() const { return clock_mhz.value_or(board.boost_mhz) < 0.7 * board.boost_mhz; }
  [[nodiscard]] bool by_library() const { return in_group(benchmark, "gemm"); }
};

}  // namespace truepeak::core
