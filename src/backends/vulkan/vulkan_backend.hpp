#pragma once

#include <memory>

#include "backends/vulkan/scale.hpp"
#include "measure/workload.hpp"

namespace truepeak::vulkan {

// The GPU with this device's UUID, for the benchmark `raytrace`. Throws CannotRun with the reason and the remedy.
// Its workloads must not outlive it.
std::unique_ptr<measure::Target> open_gpu(const core::Device& device, const Scale& scale = {});

}  // namespace truepeak::vulkan
