#pragma once

#include "core/records/run.hpp"

namespace truepeak::core {

// Sets all that a run of `watch` derives from its raw evidence.
void explain_watch(Run& run);

}  // namespace truepeak::core
