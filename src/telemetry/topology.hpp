#pragma once

#include "core/evidence/peer_path.hpp"
#include "telemetry/nvml_device.hpp"

namespace truepeak::telemetry {

// Ask straight after a load, since idle links sleep or train down. NVML does not know the slots' widths.
core::PeerPath path_between(const NvmlDevice& source, const NvmlDevice& peer);

}  // namespace truepeak::telemetry
