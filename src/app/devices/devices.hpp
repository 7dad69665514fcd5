#pragma once

#include <string>
#include <vector>

#include "core/catalog/device.hpp"

namespace truepeak::app {

struct DeviceRequest {
  // "cpu", "all", CUDA ordinals and UUIDs. None: the first GPU, or the CPU on a machine without one.
  std::vector<std::string> names;
  std::size_t expected_gpus = 0;  // at least
};

struct DeviceChoice {
  std::vector<core::Device> gpus;
  bool cpu = false;
  std::vector<std::string> notes;
};

// The visible GPUs; none only if the machine has none. Throws DeviceUnusable where it has one that
// cannot be used: a broken node must never pass as a healthy CPU.
std::vector<core::Device> visible_gpus();

// Throws BadInput or DeviceUnusable.
DeviceChoice choose_devices(const DeviceRequest& request);

}  // namespace truepeak::app
