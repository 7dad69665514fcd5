#pragma once

#include <string>
#include <vector>

#include "app/checkup.hpp"
#include "app/devices.hpp"
#include "core/errors.hpp"
#include "core/run.hpp"

namespace truepeak::app {

struct RunRequest {
  std::vector<std::string> benchmarks;  // ids and groups; none for the check-up
  DeviceRequest devices;
  bool with_cpu = false;
  Plan plan;
};

struct RunOutcome {
  core::Run run;
  // Devices that could not be opened, and benchmarks that the user counted on and did not get.
  std::vector<core::DeviceUnusable> unmet;
};

// Throws BadInput or DeviceUnusable, but only before it measures anything.
RunOutcome run(const RunRequest& request, const Observer& observer);

}  // namespace truepeak::app
