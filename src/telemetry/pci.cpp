#include "telemetry/pci.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "platform/processors.hpp"
#include "platform/system.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

namespace truepeak::telemetry {
namespace {

namespace fs = std::filesystem;

constexpr const char* bus_folder = "/sys/bus/pci/devices";

fs::path bus() { return platform::system_path(bus_folder); }

// Their device ids, as in "20b0".
std::vector<std::string> nvidia_gpus_on_the_bus() {
  std::vector<std::string> ids;
#ifdef _WIN32
  constexpr std::string_view vendor = "PCI\\VEN_10DE&DEV_";
  DISPLAY_DEVICEA adapter{.cb = sizeof adapter};
  for (DWORD index = 0; EnumDisplayDevicesA(nullptr, index, &adapter, 0) != 0; ++index) {
    if (const std::string_view id = adapter.DeviceID; id.starts_with(vendor))
      ids.push_back(core::lower_case(id.substr(vendor.size(), 4)));
  }
#endif
  for (const fs::path& device : platform::system_folder(bus_folder)) {
    const bool nvidia = platform::first_line(device / "vendor") == "0x10de";
    const bool display_class = platform::first_line(device / "class").value_or("").starts_with("0x03");
    if (nvidia && display_class) ids.push_back(platform::first_line(device / "device").value_or("0xffff").erase(0, 2));
  }
  return ids;
}

}  // namespace

bool nvidia_gpu_present() {
  // Sandboxes and WSL hide the bus, and a Jetson's GPU is not on it.
  constexpr std::array signs{"/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu", "/usr/lib/wsl/lib/libcuda.so.1"};
  return !nvidia_gpus_on_the_bus().empty() || std::ranges::any_of(signs, [](const char* sign) {
    std::error_code absent;
    return fs::exists(platform::system_path(sign), absent);
  });
}

bool only_gpus_before_maxwell() {
  // NVIDIA has numbered its chips in order: GK208 ends at 12bf, and GM108 starts here.
  constexpr std::string_view first_maxwell = "1340";
  const auto ids = nvidia_gpus_on_the_bus();
  return !ids.empty() && std::ranges::max(ids) < first_maxwell;
}

std::optional<int> slot_lanes(const std::string& address) {
  const auto lanes = core::parse_number<int>(
      platform::first_line(bus() / core::lower_case(address) / ".." / "max_link_width").value_or(""));
  // Virtual ports report 0, 32 or 255.
  return lanes >= 1 && lanes <= 16 ? lanes : std::nullopt;
}

std::vector<int> processors_near(const std::string& address) {
  return platform::parse_processor_list(
      platform::first_line(bus() / core::lower_case(address) / "local_cpulist").value_or(""));
}

}  // namespace truepeak::telemetry
