#pragma once

#include <array>

#include "core/evidence/timeline.hpp"
#include "telemetry/nvml/library.hpp"

namespace truepeak::telemetry {

// NVML's GPU performance monitoring (GPM): how busy each unit was between two samples, whichever process used it.
class Gpm {
 public:
  // Takes the first sample.
  Gpm(nvmlDevice_t board, nvmlDevice_t slice);
  ~Gpm();
  Gpm(const Gpm&) = delete;
  Gpm& operator=(const Gpm&) = delete;

  // Fills in what the board gives for the time since the last call, which must be over 0.1 s.
  void read(core::Interval& interval);

 private:
  bool sample();

  nvmlDevice_t board_;
  std::optional<unsigned> instance_;          // only a MIG slice has one
  std::array<nvmlGpmSample_t, 2> samples_{};  // the newer one last
  bool has_sample_ = false;
};

}  // namespace truepeak::telemetry
