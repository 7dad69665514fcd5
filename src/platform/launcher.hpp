#pragma once

#include <optional>

namespace truepeak::platform {

// This process's place in a job.
struct Rank {
  std::optional<int> rank;
  std::optional<int> world_size;
};

// As torchrun, MPI, Slurm or Kubernetes gives it.
Rank rank_from_launcher();

}  // namespace truepeak::platform
