#pragma once

#include "core/records/sweep.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {

Json sweep_json(const core::Sweep& sweep);

// Only the evidence: what was found in it is left to today's rules.
core::Sweep read_sweep(const Json& json);

}  // namespace truepeak::formats
