#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/team.hpp"
#include "measure/workload.hpp"

namespace truepeak::cpu {

// What the CPU's benchmarks share.
struct Machine {
  const Kernels& kernels;
  Team& team;
  std::uint64_t cache_bytes;
};

std::unique_ptr<measure::Workload> make_fma(const Machine& machine, core::Metric metric, core::Data data);
std::unique_ptr<measure::Workload> make_memory(const Machine& machine, core::Metric metric, core::Data data);
std::unique_ptr<measure::Workload> make_gemm(const Machine& machine, core::Metric metric, core::Data data);

// `count` inputs; random ones are normally distributed.
template <typename Real>
std::vector<Real> inputs(std::size_t count, core::Data data) {
  std::vector<Real> values(count, data == core::Data::ones ? 1 : 0);
  if (data != core::Data::random) return values;
  std::mt19937_64 generator(std::random_device{}());
  std::normal_distribution<Real> normal;
  for (Real& value : values) value = normal(generator);
  return values;
}

}  // namespace truepeak::cpu
