#include "telemetry/pci.hpp"

#include "core/text.hpp"
#include "platform/processors.hpp"
#include "platform/system.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

namespace truepeak::telemetry {
namespace {

namespace fs = std::filesystem;

fs::path bus() { return platform::system_path("/sys/bus/pci/devices"); }

}  // namespace

bool nvidia_gpu_present() {
#ifdef _WIN32
  DISPLAY_DEVICEA adapter{.cb = sizeof adapter};
  for (DWORD index = 0; EnumDisplayDevicesA(nullptr, index, &adapter, 0) != 0; ++index) {
    if (std::string_view(adapter.DeviceID).starts_with("PCI\\VEN_10DE")) return true;
  }
#endif
  std::error_code absent;
  for (const fs::directory_entry& device : fs::directory_iterator(bus(), absent)) {
    const bool nvidia = platform::first_line(device.path() / "vendor") == "0x10de";
    const bool display_class = platform::first_line(device.path() / "class").value_or("").starts_with("0x03");
    if (nvidia && display_class) return true;
  }
  // Sandboxes hide the bus, and a Jetson's GPU is not on it.
  return fs::exists(platform::system_path("/dev/nvidiactl"), absent) ||
         fs::exists(platform::system_path("/dev/nvhost-gpu"), absent);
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
