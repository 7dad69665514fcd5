#pragma once

// Which operation of the program launched a kernel, and where in the program that is.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/subjects/step/reading/periods.hpp"

namespace truepeak::core {

enum class Phase { forward, backward, optimizer };

// One call of an operation.
struct Origin {
  std::string name;
  TracedArguments arguments;
  std::string callers;  // the names of the operations around it, outermost first, each with a space after it
  Phase phase = Phase::forward;
  std::string optimizer;  // its class, in that phase
  std::string module;
  std::string source;
};

using SharedOrigin = std::shared_ptr<const Origin>;

// One for each event. The kernels of one call share theirs, and those of a graph or with no operation have none.
std::vector<SharedOrigin> origins_of(const GpuTrace& gpu, std::span<const GpuEvent* const> events);

bool is_graph_launch(const Trace& trace, const HostEvent& call);

}  // namespace truepeak::core
