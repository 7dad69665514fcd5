#include "platform/system.hpp"

namespace truepeak::platform {

std::optional<bool> on_battery() {
  std::optional<bool> discharging;
  bool mains = false;
  for (const std::filesystem::path& supply : system_folder("/sys/class/power_supply")) {
    if (first_line(supply / "scope") == "Device") continue;  // a mouse's, say
    if (first_line(supply / "type") == "Battery") {
      discharging = discharging.value_or(false) || first_line(supply / "status") == "Discharging";
    } else {
      mains = mains || first_line(supply / "online").value_or("0") != "0";
    }
  }
  // Under load a laptop may draw on its battery while it is plugged in.
  return discharging ? std::optional(*discharging && !mains) : std::nullopt;
}

std::optional<std::string> power_plan() { return first_line(system_path("/sys/firmware/acpi/platform_profile")); }

}  // namespace truepeak::platform
