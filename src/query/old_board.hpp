#pragma once

// A GPU that no driver for CUDA 12 supports cannot be measured, but it can be explained.

#include "core/base/errors.hpp"
#include "core/catalog/device.hpp"

namespace truepeak::query {

// Whether advice to update the driver would be useless. A Jetson's comes with its whole system.
bool is_beyond_an_update(const core::Device& gpu);

// Gives its peaks, and the command that explains a figure from another tool.
core::DeviceUnusable too_old(const core::Device& gpu);

// The same where no driver names the GPU.
core::DeviceUnusable too_old();

}  // namespace truepeak::query
