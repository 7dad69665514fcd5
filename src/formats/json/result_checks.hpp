#pragma once

#include "core/records/any_run.hpp"

namespace truepeak::formats {

// Parameters and details are saved as loose keys. This refuses a result that lacks one which our own benchmarks always
// give, and which the rules and views therefore take for granted. Throws BadInput, which names the field.
void require_usable(const core::Result& result, const core::Device& device, core::RunKind kind);

}  // namespace truepeak::formats
