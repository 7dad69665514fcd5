#include "app/checkup/run.hpp"

#include <fmt/core.h>

#include "app/checkup/selection.hpp"
#include "app/devices/devices.hpp"
#include "app/devices/open_device.hpp"
#include "backends/cuda/cuda_backend.hpp"
#include "core/base/errors.hpp"

namespace truepeak::app {
namespace {

void add(const OpenDevice& opened, std::span<const core::Device> gpus, core::Inventory& inventory) {
  core::DeviceEntry entry{.device = opened.target().device()};
  for (const measure::Benchmark& benchmark : measure::all_benchmarks()) {
    auto& listed =
        entry.benchmarks.emplace_back(core::BenchmarkEntry{std::string(benchmark.id), std::string(benchmark.summary)});
    try {
      opened.target_for(benchmark).make(with_peers(measure::cases_of(benchmark), entry.device, gpus).front(),
                                        core::Data::random);
    } catch (const std::runtime_error& error) {
      listed.reason = error.what();
    }
  }
  entry.notes = opened.notes();
  inventory.libraries.merge(opened.libraries());
  inventory.devices.push_back(std::move(entry));
}

}  // namespace

core::Inventory take_inventory() {
  core::Inventory inventory{.groups = all_groups()};
  std::vector<core::Device> gpus;
  try {
    gpus = visible_gpus();
    if (gpus.empty()) inventory.notes.emplace_back("No NVIDIA GPU was found.");
  } catch (const core::DeviceUnusable& error) {
    inventory.notes.push_back(fmt::format("No GPU can be used: {}. Help: {}.", error.what(), error.help()));
  }
  for (const core::Device& gpu : gpus) {
    try {
      add(OpenDevice::for_gpu(gpu), gpus, inventory);
    } catch (const core::DeviceUnusable& error) {
      inventory.devices.push_back({.device = gpu, .error = error.what()});
    }
  }
  add(OpenDevice::for_cpu(), gpus, inventory);
  inventory.library_files = cuda::library_files();
  return inventory;
}

core::Board local_board() try {
  const auto gpus = visible_gpus();
  if (gpus.empty()) {
    throw core::BadInput("this machine has no NVIDIA GPU to describe",
                         "name a board, as in `truepeak spec rtx 4090`; `truepeak list --boards` prints them all");
  }
  return core::identify(gpus.front());
} catch (const cuda::OldDriver& error) {
  return core::identify(error.gpus.front());
}

}  // namespace truepeak::app
