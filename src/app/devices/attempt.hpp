#pragma once

#include <functional>

#include "core/records/result.hpp"

namespace truepeak::app {

// Runs a step of a measurement, and turns its failure into the result's outcome. False if the device failed, so that
// nothing more can run on it.
[[nodiscard]] bool attempt(core::Result& result, const std::function<void()>& step);

}  // namespace truepeak::app
