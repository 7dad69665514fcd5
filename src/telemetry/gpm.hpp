#pragma once

#include <array>

#include "core/evidence/timeline.hpp"
#include "telemetry/nvml_device.hpp"

namespace truepeak::telemetry {

// NVML's GPU performance monitoring: how busy each unit was between two samples, whichever process used it.
class Gpm {
 public:
  // Takes the first sample. `instance` is that of a MIG slice.
  Gpm(NvmlDevice board, std::optional<unsigned> instance);
  ~Gpm();
  Gpm(const Gpm&) = delete;
  Gpm& operator=(const Gpm&) = delete;

  // Fills in what the board gives for the time since the last call, which must be over 0.1 s.
  void read(core::Interval& interval);

 private:
  bool sample();

  NvmlDevice board_;
  std::optional<unsigned> instance_;
  std::array<nvml::Handle, 2> samples_{};  // the newer one last
  bool has_sample_ = false;
};

}  // namespace truepeak::telemetry
