#pragma once

#include <span>
#include <vector>

#include "app/checkup/run.hpp"
#include "app/checkup/selection.hpp"

namespace truepeak::app {

// The devices of a run. `p2p`, named by its id, makes all GPUs the default.
DeviceChoice choose_devices_for(const DeviceRequest& request, std::span<const Selected> selected);

// Gives `p2p` one case for each other GPU, or leaves it without a peer if there is none. Other cases stay as they are.
std::vector<measure::Benchmark> with_peers(std::span<const measure::Benchmark> cases, const core::Device& source,
                                           std::span<const core::Device> gpus);

// What joins two GPUs that have just copied; empty without NVML.
core::Details path_details(const core::Device& source, const core::Device& peer);

}  // namespace truepeak::app
