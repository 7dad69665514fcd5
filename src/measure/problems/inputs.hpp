#pragma once

// A problem holds a workload's inputs on the host, and checks an answer by another way than the one that gave it. The
// GPU and the CPU solve the same problems.

#include <cstdint>
#include <random>
#include <vector>

#include "core/evidence/work.hpp"

namespace truepeak::measure {

// Far quicker than the Mersenne twister, for inputs of hundreds of megabytes. Only its upper bits are good.
using QuickRandom = std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>;

inline QuickRandom fresh_generator() { return QuickRandom(std::random_device{}()); }

// From 0 up to 1.
inline double next_fraction(QuickRandom& generator) {
  return static_cast<double>(static_cast<std::int64_t>(generator() >> 11U)) * 0x1p-53;
}

inline std::uint64_t next_below(QuickRandom& generator, std::uint64_t end) { return (generator() >> 20U) % end; }

// Random values are spread evenly from -1 to 1, and are new every time.
template <typename Real>
std::vector<Real> uniform_inputs(std::size_t count, core::Data data) {
  std::vector<Real> values(count, data == core::Data::ones ? 1 : 0);
  if (data != core::Data::random) return values;
  QuickRandom generator = fresh_generator();
  for (Real& value : values) value = static_cast<Real>(2 * next_fraction(generator) - 1);
  return values;
}

template <typename Real>
constexpr core::Metric arithmetic_of = sizeof(Real) == 8 ? core::Metric::fp64 : core::Metric::fp32;

}  // namespace truepeak::measure
