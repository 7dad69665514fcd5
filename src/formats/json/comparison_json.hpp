#pragma once

#include <string>
#include <string_view>

#include "core/compare/comparison.hpp"

namespace truepeak::formats {

// The document of docs/schema/compare.json.
std::string to_json(const core::compare::Comparison& comparison);

// Takes what checked_text() passes. Throws BadInput.
core::compare::Comparison comparison_from_json(std::string_view text);

}  // namespace truepeak::formats
