#pragma once

// What a file is, by the first block of its unpacked bytes.

#include <filesystem>
#include <string>
#include <string_view>

#include "core/evidence/trace.hpp"

namespace truepeak::formats::trace {

// The reader to try. Throws core::BadInput, which says what the file is instead.
core::TraceFormat format_of(const std::filesystem::path& file, std::string_view start);

// False only for a file that is plainly something else, so that a broken rank is not silently left out.
bool may_be_a_trace(const std::filesystem::path& file, std::string_view start);

bool is_nsight_report(const std::filesystem::path& file, std::string_view start);
std::string how_to_export(const std::filesystem::path& report);

}  // namespace truepeak::formats::trace
