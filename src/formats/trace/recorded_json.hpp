#pragma once

// What `profile -- COMMAND` adds to the traces that it saves: a list with a flat object for each GPU.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/evidence/recorded.hpp"

namespace truepeak::formats::trace {

inline constexpr std::string_view recorded_key = "truepeakRecorded";
inline constexpr std::string_view recorder_key = "truepeakRecorder";  // in a trace that is not PyTorch's

using FlatObject = std::map<std::string, std::string>;  // numbers are their text

FlatObject flat_object_of(core::Recorded recorded);

// Throws core::BadInput.
core::Recorded recorded_from(const FlatObject& object);

}  // namespace truepeak::formats::trace
