#pragma once

// What a reader must know about a GPU and its machine to read the results rightly.

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/device.hpp"
#include "core/evidence/window.hpp"

namespace truepeak::app {

std::vector<std::string> notes_on(const core::Device& device);
std::optional<std::string> note_on_missing_readings(const core::Device& device, const core::Reading& reading);

}  // namespace truepeak::app
