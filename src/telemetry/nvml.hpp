#pragma once

// What NVML tells. That is NVIDIA's management library, which comes with the driver and is loaded on first use.

#include "core/evidence/peer_path.hpp"
#include "telemetry/board_sensor.hpp"

namespace truepeak::telemetry {

std::optional<std::string> driver_version();

// These give nothing where NVML is missing or does not know the device. nvml_problem() then says which.
std::unique_ptr<BoardSensor> nvml_sensor(const core::Device& device);
std::unique_ptr<Meter> nvml_meter(const core::Device& device, bool tell_new_processes);
// Ask straight after a load, since idle links sleep or train down. NVML does not know the slots' widths.
std::optional<core::PeerPath> path_between(const core::Device& source, const core::Device& peer);

std::string nvml_problem();

}  // namespace truepeak::telemetry
