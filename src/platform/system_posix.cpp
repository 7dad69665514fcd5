#include <sys/utsname.h>

#include <cstdlib>

#include "platform/system.hpp"

namespace truepeak::platform {

std::filesystem::path program_file() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

std::optional<std::filesystem::path> path_in(const char* variable) { return environment(variable); }

std::string system_library(const std::string& name) { return name; }

void set_environment(const char* name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name);
  } else {
    setenv(name, value.c_str(), 1);
  }
}

std::string host_name() {
  utsname names{};
  uname(&names);
  return environment("TRUEPEAK_HOST").value_or(names.nodename);
}

std::string operating_system() {
  utsname names{};
  uname(&names);
  return std::string(names.sysname) + " " + names.release + " " + names.machine;
}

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
