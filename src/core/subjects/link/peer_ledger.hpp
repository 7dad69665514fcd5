#pragma once

#include "core/records/result.hpp"

namespace truepeak::core {

// Sets the peak and the ledger of `p2p`. The peak is the pair's NVLinks one way, or else the slower of its PCIe links.
void explain_peer_copy(const Device& source, const Evidence& e, double got, Result& result);

// What data sheets quote for a link whose signalling NVML reports: 25 GB/s for 25.781 or 26.562.
double rated_nvlink_rate(double signalled);

}  // namespace truepeak::core
