#pragma once

#include "core/evidence/peer_path.hpp"

namespace truepeak::core {

// The NVLinks of one pair of GPUs.
struct PairLinks {
  int serving = 0;
  int down = 0;           // they should serve this pair too
  bool doubtful = false;  // links are inactive that may be down, or may never have been wired
  bool switched = false;
};

PairLinks links_of(const Board& board, const PeerPath& path);

// What data sheets quote for a link whose signalling NVML reports: 25 GB/s for 25.781 or 26.562.
double rated_nvlink_rate(double signalled);

}  // namespace truepeak::core
