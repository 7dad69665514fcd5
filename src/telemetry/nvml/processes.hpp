#pragma once

// Which processes use a GPU. In a container their ids may be the host's, so they are only ever compared with each
// other.

#include <map>
#include <optional>
#include <vector>

#include "core/evidence/timeline.hpp"
#include "telemetry/nvml/library.hpp"

namespace truepeak::telemetry {

struct ProcessLists {
  std::vector<unsigned> compute;   // sorted
  std::vector<unsigned> graphics;  // likewise

  [[nodiscard]] std::vector<unsigned> all() const;
};

// Windows lists every program that draws as a compute process too; those count here as graphics alone.
std::optional<ProcessLists> processes_on(nvmlDevice_t device);

// Five times a second the driver notes which process has the GPU, and gives it the whole utilisation of that time. Over
// many samples that is each one's share, with nothing taken from the GPU.
class TurnSampler {
 public:
  explicit TurnSampler(nvmlDevice_t device);

  // Sets `own_busy` for the busiest of `watched`, and `others_busy` for the rest of `listed`.
  void read(const std::vector<unsigned>& watched, const std::vector<unsigned>& listed, core::Interval& interval);

 private:
  [[nodiscard]] std::optional<std::vector<nvmlProcessUtilizationSample_t>> take_samples();

  nvmlDevice_t device_;
  unsigned long long taken_until_ = 0;
  std::map<unsigned, double> recent_work_;
};

}  // namespace truepeak::telemetry
