#pragma once

#include "core/records/watched.hpp"

namespace truepeak::core {

// Among the diagnosed GPUs that do one job together, the one that the others wait for.
std::optional<Straggler> find_straggler(const WatchRun& run);

}  // namespace truepeak::core
