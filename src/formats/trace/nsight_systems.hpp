#pragma once

#include <filesystem>

#include "core/evidence/trace.hpp"

namespace truepeak::formats::trace {

// Reads what `nsys export --type sqlite` wrote. Throws core::BadInput, whose message calls the file "it".
core::Trace read_nsight_systems(const std::filesystem::path& file);

}  // namespace truepeak::formats::trace
