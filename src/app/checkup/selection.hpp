#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/catalog/device.hpp"
#include "measure/benchmarks.hpp"

namespace truepeak::app {

struct Selected {
  measure::Benchmark benchmark;
  bool by_id = false;             // so the user counts on it; a group's member may be unavailable
  bool only_as_headline = false;  // of the sparse formats, the check-up has time only for the one on the box
};

// The benchmarks that these ids and groups name, once each and in the list's order; the check-up's for no
// names. Throws BadInput for an unknown name.
std::vector<Selected> select_benchmarks(const std::vector<std::string>& names);

bool asks_for_the_checkup(const std::vector<std::string>& names);

std::vector<std::string> all_groups();
// The groups and the ids.
std::vector<std::string> benchmark_names();

// The names for a run on the user's matrices: `spmv` where there are none. Throws BadInput if they leave it out.
std::vector<std::string> with_spmv(const std::vector<std::string>& names);

// Gives `p2p` one case for each other GPU, or leaves it without a peer if there is none. Other cases stay as they are.
std::vector<measure::Benchmark> with_peers(std::span<const measure::Benchmark> cases, const core::Device& source,
                                           std::span<const core::Device> gpus);

}  // namespace truepeak::app
