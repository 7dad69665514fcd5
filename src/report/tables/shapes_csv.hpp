#pragma once

#include <span>
#include <string>

#include "core/records/watched.hpp"

namespace truepeak::report {

// A table that `gemm --shapes` reads.
std::string shapes_csv(std::span<const core::MultiplyCost> costs);

}  // namespace truepeak::report
