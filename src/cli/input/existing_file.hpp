#pragma once

// What a file holds, as far as its start tells. All of these throw std::system_error.

#include <optional>
#include <string>

#include "formats/json/saved_text.hpp"

namespace truepeak::cli {

// Nothing if it is no saved result.
std::optional<formats::SavedLabel> label_of(const std::string& path);

// The rows near the start of a list of shapes, without its header. Nothing for any other file that is not empty.
std::optional<std::size_t> first_shapes_in(const std::string& path);

}  // namespace truepeak::cli
