#pragma once

#include "core/catalog/board_names.hpp"
#include "core/evidence/evidence.hpp"

namespace truepeak::core {

inline Evidence sustained_on(std::string_view board, const std::string& benchmark, Metric metric, double clock_mhz) {
  return {
      .board = find_board(board), .benchmark = benchmark, .metric = metric, .sustained = true, .clock_mhz = clock_mhz};
}

inline void flag(Evidence& e, Reason reason) {
  e.conditions.reasons = e.conditions.reasons.value_or(0) | static_cast<std::uint64_t>(reason);
}

// An H100 under a long BF16 load at its default power limit.
inline Evidence capped_h100(double clock_mhz, const std::string& benchmark = "tensor.bf16") {
  Evidence e = sustained_on("H100 SXM", benchmark, Metric::tensor_bf16, clock_mhz);
  e.settings = {.max_clock_mhz = 1980, .default_power_limit_w = 700, .max_link = Link{5, 16}};
  e.conditions = {.memory_clock_mhz = 2619,
                  .power_w = 699,
                  .power_limit_w = 700,
                  .temperature_c = 57,
                  .thermal_margin_c = 30,
                  .link = Link{5, 16}};
  flag(e, Reason::power_cap);
  return e;
}

}  // namespace truepeak::core
