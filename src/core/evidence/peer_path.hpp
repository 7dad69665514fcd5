#pragma once

#include <optional>

#include "core/catalog/device.hpp"
#include "core/evidence/window.hpp"

namespace truepeak::core {

// One GPU of a pair, as NVML saw it straight after the copies.
struct PeerEnd {
  int active_nvlinks = 0;
  int switch_nvlinks = 0;  // those of them that lead to a switch
  int inactive_nvlinks = 0;
  int other_processes = 0;
  std::optional<Link> link;
  std::optional<Link> max_link;
  std::optional<int> slot_lanes;
};

// What joins two GPUs. It is saved among a result's details.
struct PeerPath {
  PeerEnd source;
  PeerEnd peer;
  int pair_nvlinks = 0;                  // active, and straight from one to the other
  int widest_pair_nvlinks = 0;           // the most that join either of them to any one GPU
  std::optional<double> nvlink_rate;     // of one link, one way, with its line code
  std::optional<bool> same_pcie_switch;  // otherwise PCIe traffic crosses the CPU
};

// The detail that is 1 where the copies did not go through the host's memory.
inline constexpr const char* peer_access_detail = "peer_access";

Details details_of(const PeerPath& path);
// Nothing if NVML did not know both GPUs.
std::optional<PeerPath> peer_path_in(const Details& details);

// These name the other GPU in a result.
Params peer_params(const Device& peer);

}  // namespace truepeak::core
