#pragma once

#include <span>
#include <string>

#include "core/evidence/pasted.hpp"

namespace truepeak::formats {

// Appends the array of docs/schema/readings.json. It is written straight into the text, because a day's log would take
// seconds and gigabytes as a tree of JSON values.
void append_readings_json(std::string& json, std::span<const core::Pasted> pasted);

}  // namespace truepeak::formats
