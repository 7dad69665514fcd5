#pragma once

#include <string>
#include <vector>

#include "app/checkup/checkup.hpp"
#include "app/devices/devices.hpp"
#include "app/devices/open_device.hpp"
#include "core/base/errors.hpp"
#include "core/records/run.hpp"

namespace truepeak::app {

struct RunRequest {
  std::vector<std::string> benchmarks;  // ids and groups; none for the check-up
  DeviceRequest devices;
  bool with_cpu = false;
  bool together = false;                                            // load the GPUs at the same time
  std::vector<std::shared_ptr<const core::SparseMatrix>> matrices;  // for `spmv`, in place of its own
  Plan plan;
};

struct RunOutcome {
  core::Run run;
  // Devices that could not be opened, and benchmarks that the user counted on and did not get.
  std::vector<core::DeviceUnusable> unmet;
  bool found_no_gpu = false;  // and so measured the CPU, unasked
};

// The parts of any command that measures.
RunOutcome new_outcome(const DeviceChoice& choice);
void add_device(const OpenDevice& opened, Checked checked, RunOutcome& outcome);
// Opens each GPU in turn, notes those that cannot be used, and restarts `since` after each.
void on_each_gpu(const DeviceChoice& choice, const Observer& observer, measure::Stopwatch& since, RunOutcome& outcome,
                 const std::function<void(const OpenDevice&)>& measure);

// Throws BadInput or DeviceUnusable, but only before it measures anything.
RunOutcome run(const RunRequest& request, const Observer& observer);

}  // namespace truepeak::app
