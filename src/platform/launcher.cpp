#include "platform/launcher.hpp"

#include <utility>

#include "core/base/text.hpp"
#include "platform/system.hpp"

namespace truepeak::platform {

// The innermost launcher comes first: under mpirun in a Slurm job, all the ranks of a node inherit one SLURM_PROCID.
Rank rank_from_launcher() {
  const auto number_in = [](const char* variable) {
    const auto number = core::parse_number<int>(environment(variable).value_or(""));
    return number >= 0 ? number : std::nullopt;
  };
  // So common a name is torchrun's only beside its LOCAL_RANK.
  if (number_in("RANK") && number_in("LOCAL_RANK")) return {number_in("RANK"), number_in("WORLD_SIZE")};
  for (const auto& [rank, size] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"PMIX_RANK", "SLURM_NTASKS"},
                                   {"SLURM_PROCID", "SLURM_NTASKS"},
                                   {"JOB_COMPLETION_INDEX", ""}}) {
    if (number_in(rank)) return {number_in(rank), number_in(size)};
  }
  return {};
}

}  // namespace truepeak::platform
