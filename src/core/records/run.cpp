#include "core/records/run.hpp"

#include <algorithm>

namespace truepeak::core {

void mark_device_cut_short(Run& run) {
  // A watch has no list of things to do.
  if (run.complete || run.kind == RunKind::watch) return;
  const auto broke = [](const DeviceRun& device) {
    return device.error || std::ranges::any_of(device.results, &Result::failed);
  };
  const bool another_reason = std::ranges::any_of(run.devices, broke);
  for (DeviceRun& device : run.devices) {
    const bool was_at_work = run.together || &device == &run.devices.back();
    device.cut_short = device.cut_short || (was_at_work && !another_reason);
  }
}

}  // namespace truepeak::core
