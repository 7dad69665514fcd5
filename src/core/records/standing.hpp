#pragma once

// What a workload's result is set against.

#include <cstdint>
#include <optional>
#include <string>

#include "core/records/forecast.hpp"

namespace truepeak::core {

// The place of a result on its board's roofline.
struct RooflinePoint {
  Bound bound = Bound::compute;
  double roof = 0;  // the lower of the rated arithmetic and what the pins allow, in the result's unit
  double bytes_per_second = 0;
  std::optional<double> intensity;  // operations a byte
};

// A GPU's result against the CPU's on the same kind of problem.
struct Speedup {
  double cpu_value = 0;
  std::uint64_t threads = 0;
  std::string library;
  std::optional<std::uint64_t> cpu_order;  // of a solver, which gets a smaller matrix
  double without_transfers = 0;
  std::optional<double> with_transfers;
};

}  // namespace truepeak::core
