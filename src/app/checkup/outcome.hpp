#pragma once

// The parts of any command that measures.

#include <fmt/core.h>

#include <functional>
#include <vector>

#include "app/checkup/checkup.hpp"
#include "app/devices/devices.hpp"
#include "app/devices/open_device.hpp"
#include "core/base/errors.hpp"

namespace truepeak::app {

template <typename Run>
struct Outcome {
  Run run;
  // Devices that could not be opened, and benchmarks that the user counted on and did not get.
  std::vector<core::DeviceUnusable> unmet;
  bool found_no_gpu = false;  // and so measured the CPU, unasked
};

// Of a run that starts now, on this machine.
core::RunInfo new_run_info(std::vector<std::string> notes = {});

// Adds what was learnt while the device was open to its record, and to the run.
void finish_device(const OpenDevice& opened, const measure::Stopwatch& since, core::DeviceRun& device,
                   core::RunInfo& run);

// For a result that the user counted on. `name` is its id, with whatever else tells it from the others.
core::DeviceUnusable unavailable_error(std::string_view name, const core::Result& result, const core::Device& device);

// Opens each GPU in turn, notes those that cannot be used, and restarts `since` after each.
template <typename Run>
void on_each_gpu(const DeviceChoice& choice, const Observer& observer, measure::Stopwatch& since, Outcome<Run>& outcome,
                 const std::function<void(const OpenDevice&)>& measure) {
  for (const core::Device& gpu : choice.gpus) {
    if (observer.interrupted()) break;
    try {
      measure(OpenDevice::for_gpu(gpu));
    } catch (const core::DeviceUnusable& error) {
      core::DeviceUse& unusable = outcome.run.devices.emplace_back();
      unusable = {.device = gpu, .error = error.what()};
      outcome.run.complete = false;
      outcome.unmet.emplace_back(
          fmt::format("GPU {} ({}) cannot be used: {}", gpu.gpu.value().ordinal, gpu.name, error.what()), error.help());
    }
    since = {};
  }
}

}  // namespace truepeak::app
