#pragma once

// Other tools' output, as people paste it. docs/pasted.md is the reference.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/evidence/pasted.hpp"

namespace truepeak::formats {

constexpr std::size_t largest_paste = std::size_t{256} << 20;

// One for each format in the text, in the order of their first lines. Throws core::BadInput if there is none, or if
// a value is damaged or ambiguous.
std::vector<core::Pasted> read_pasted(std::string bytes);

// Appends the array of docs/schema/readings.json.
void append_readings_json(std::string& json, std::span<const core::Pasted> pasted);

}  // namespace truepeak::formats
