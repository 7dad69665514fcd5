#pragma once

#include "core/records/watched.hpp"

namespace truepeak::core {

// Sets all that a run of `watch` derives from its raw evidence.
void explain_watch(WatchRun& run);

}  // namespace truepeak::core
