#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/metric.hpp"
#include "core/base/quantity.hpp"
#include "core/catalog/device.hpp"
#include "core/evidence/sparse_matrix.hpp"

namespace truepeak::measure {

// Which of a benchmark's results is meant. What is left open, the back end chooses.
struct Case {
  std::string_view variant;                          // "power-law", "l2", "incoherent"
  std::shared_ptr<const core::SparseMatrix> matrix;  // the user's
  std::optional<std::uint64_t> size;                 // a buffer's bytes, or a transform's length
  std::optional<core::Device> peer;                  // the other GPU
  std::optional<int> block;                          // the threads of a memory kernel's block
  std::optional<std::uint32_t> fmas;                 // for each value read from memory
};

struct Benchmark {
  std::string_view id;
  std::optional<core::Metric> metric;
  std::string_view summary;
  bool on_cpu = false;
  std::optional<core::Unit> unit;  // where it is not the metric's
  Case chosen;
};

// Every benchmark, in the order of the results: the check-up's, the workloads, and last the sparse ones.
std::span<const Benchmark> all_benchmarks();

// The id must be in the list.
const Benchmark& benchmark_named(std::string_view id);

// One for each result that the benchmark gives, such as one for each precision. The user's matrices replace ours.
std::vector<Benchmark> cases_of(const Benchmark& benchmark,
                                std::span<const std::shared_ptr<const core::SparseMatrix>> matrices = {});

}  // namespace truepeak::measure
