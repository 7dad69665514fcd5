#pragma once

// The CUDA back end as the rest of the program sees it: no NVIDIA header is needed here.

#include <filesystem>
#include <memory>
#include <vector>

#include "core/base/errors.hpp"
#include "core/records/inventory.hpp"
#include "measure/sensor.hpp"
#include "measure/workload.hpp"

namespace truepeak::cuda {

// There is no driver, or it sees no GPU. That is only a fault if the machine has one.
class NoGpu : public core::DeviceUnusable {
  using core::DeviceUnusable::DeviceUnusable;
};

// The driver names these GPUs, at least one, but cannot run our kernels.
struct OldDriver : core::DeviceUnusable {
  OldDriver(const core::DeviceUnusable& error, std::vector<core::Device> named)
      : DeviceUnusable(error), gpus(std::move(named)) {}

  std::vector<core::Device> gpus;
};

// The visible GPUs, at least one, in CUDA's order. Throws NoGpu, OldDriver or DeviceUnusable.
std::vector<core::Device> list_gpus();

// Creates a context. Pinned memory is taken from the NUMA node of `near_processors`. Throws DeviceUnusable.
std::unique_ptr<measure::Target> open_gpu(const core::Device& device, const std::vector<int>& near_processors);

// Creates a small context, for use on the calling thread. Throws CannotRun where that would disturb other processes,
// and DeviceFault.
std::unique_ptr<measure::Probe> open_probe(const core::Device& device);

// NVIDIA's libraries that have been loaded so far.
std::vector<core::LibraryFile> library_files();

// Of the installations of CUDA 12 and 13 that were found, in their order. It loads nothing.
std::vector<std::filesystem::path> folders_with_cupti();

}  // namespace truepeak::cuda
