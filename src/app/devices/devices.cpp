#include "app/devices/devices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/cuda_backend.hpp"
#include "core/base/text.hpp"
#include "query/old_board.hpp"
#include "telemetry/board_sensor.hpp"
#include "telemetry/pci.hpp"

namespace truepeak::app {
namespace {

bool is_uuid(std::string_view name) {
  return name.size() > 4 && (name.starts_with("gpu-") || name.starts_with("mig-"));
}

std::string count_gpus(std::size_t count) { return fmt::format("{} GPU{}", count, count == 1 ? " is" : "s are"); }

// A UUID may be cut short, as in CUDA_VISIBLE_DEVICES.
std::vector<core::Device> gpus_named(const std::string& name, const std::vector<core::Device>& visible) {
  std::vector<core::Device> found;
  std::ranges::copy_if(visible, std::back_inserter(found), [&](const core::Device& device) {
    return name == "all" || core::parse_number<int>(name) == device.gpu.value().ordinal ||
           (is_uuid(name) && core::lower_case(device.uuid.value()).starts_with(name));
  });
  if (found.empty()) {
    throw core::DeviceUnusable(fmt::format("there is no GPU '{}': {} visible", name, count_gpus(visible.size())),
                               "`truepeak list` prints the devices");
  }
  if (found.size() > 1 && name != "all") {
    throw core::BadInput(fmt::format("'{}' matches the UUIDs of {} GPUs", name, found.size()), "give more of the UUID");
  }
  return found;
}

std::vector<std::string> checked_names(const DeviceRequest& request) {
  std::vector<std::string> names;
  for (const std::string& typed : request.names) {
    const std::string& name = names.emplace_back(core::lower_case(typed));
    if (name == "cpu" || name == "all" || is_uuid(name) || core::parse_number<unsigned>(name)) continue;
    throw core::BadInput(fmt::format("'{}' is not a device", typed),
                         "give cpu, all, or the CUDA numbers or UUIDs of GPUs, as in --device 0,2");
  }
  return names;
}

// At least one. Throws NoGpu or DeviceUnusable.
std::vector<core::Device> usable_gpus() try { return cuda::list_gpus(); } catch (const cuda::OldDriver& error) {
  if (std::ranges::all_of(error.gpus, query::is_beyond_an_update))
    throw cuda::OldDriver(query::too_old(error.gpus.front()), error.gpus);
  throw;
} catch (const cuda::NoGpu& error) {
  if (telemetry::only_gpus_before_maxwell()) throw query::too_old();
  if (!telemetry::under_wsl()) throw;
  throw cuda::NoGpu(error.what(),
                    "install NVIDIA's driver in Windows and none inside WSL, then run `wsl --update` and `wsl "
                    "--shutdown` in Windows");
}

}  // namespace

std::vector<core::Device> visible_gpus() {
  try {
    return usable_gpus();
  } catch (const cuda::NoGpu& error) {
    if (!telemetry::nvidia_gpu_present()) return {};
    throw core::DeviceUnusable(fmt::format("this machine has an NVIDIA GPU, but {}", error.what()), error.help());
  }
}

DeviceChoice choose_devices(const DeviceRequest& request) {
  auto names = checked_names(request);
  DeviceChoice choice{.cpu = std::erase(names, "cpu") > 0};
  const std::size_t expected = request.expected_gpus;
  if (choice.cpu && names.empty() && expected == 0) return choice;

  const auto visible = names.empty() && expected == 0 ? visible_gpus() : usable_gpus();
  if (visible.size() < expected) {
    throw core::DeviceUnusable(
        fmt::format("{} visible, and --expect-gpus asks for {}", count_gpus(visible.size()), expected),
        "check `nvidia-smi` and CUDA_VISIBLE_DEVICES");
  }
  if (request.names.empty() && visible.empty())
    return {.cpu = true, .notes = {"No NVIDIA GPU was found, so these results are for the CPU."}};
  if (request.names.empty()) {
    names = {"0"};
    if (visible.size() > 1)
      choice.notes = {fmt::format("This is GPU 0 of {}. Add --device all to check each of them.", visible.size())};
  }
  for (const std::string& name : names) {
    for (const core::Device& gpu : gpus_named(name, visible)) {
      if (std::ranges::count(choice.gpus, gpu.uuid, &core::Device::uuid) == 0) choice.gpus.push_back(gpu);
    }
  }
  return choice;
}

}  // namespace truepeak::app
