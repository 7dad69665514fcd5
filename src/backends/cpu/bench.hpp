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
  core::Libraries* libraries = nullptr;  // where workloads note the versions that they load
};

std::unique_ptr<measure::Workload> make_fma(const Machine& machine, core::Metric metric, core::Data data);
std::unique_ptr<measure::Workload> make_memory(const Machine& machine, core::Metric metric, core::Data data,
                                               std::optional<std::uint64_t> bytes = {});
std::unique_ptr<measure::Workload> make_gemm(const Machine& machine, core::Metric metric, core::Data data,
                                             std::optional<std::uint64_t> side = {});

std::unique_ptr<measure::Workload> make_fft(const Machine& machine, const measure::Benchmark& benchmark,
                                            core::Data data);
std::unique_ptr<measure::Workload> make_spmv(const Machine& machine, const measure::Benchmark& benchmark,
                                             core::Data data);
std::unique_ptr<measure::Workload> make_nbody(const Machine& machine, const measure::Benchmark& benchmark,
                                              core::Data data);
std::unique_ptr<measure::Workload> make_solver(const Machine& machine, const measure::Benchmark& benchmark,
                                               std::optional<double> peak, core::Data data);

// A workload's parameters, with what a speed-up over it must say.
inline core::Params with_baseline(core::Params params, std::string library, std::size_t threads) {
  params.insert({{"library", std::move(library)}, {"threads", std::uint64_t{threads}}});
  return params;
}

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
