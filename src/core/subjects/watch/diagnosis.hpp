#pragma once

#include "core/records/watched.hpp"
#include "core/subjects/watch/multiply_costs.hpp"

namespace truepeak::core {

// Sets all that a run of `watch` derives from its raw evidence.
void explain_watch(WatchRun& run);

Diagnosis diagnose(const WatchedGpu& gpu, const std::optional<Misalignment>& misalignment = {});

// The sentence that sends the user on to `profile`, where the GPU's diagnosis cannot tell the cause.
std::optional<std::string> advice_to_profile(const WatchedGpu& gpu);

// Among the diagnosed GPUs that do one job together, the one that the others wait for.
std::optional<Straggler> find_straggler(const WatchRun& run);

}  // namespace truepeak::core
