#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace truepeak::platform {

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

// Nothing where the variable is unset or empty.
std::optional<std::string> environment(const char* name);
// An empty value unsets it.
void set_environment(const char* name, const std::string& value);

// TRUEPEAK_HOST replaces it, since a container's own name says nothing of the machine.
std::string host_name();
std::string operating_system();

// Nothing where the machine has no battery.
std::optional<bool> on_battery();
// The name of Windows' power plan, or of the firmware's profile under Linux.
std::optional<std::string> power_plan();

// A path under /sys, /proc, /dev or /etc. TRUEPEAK_SYSTEM_ROOT moves them, so that tests can play a machine.
std::filesystem::path system_path(const std::string& path);
// What such a folder holds, in order; nothing if it cannot be read.
std::vector<std::filesystem::path> system_folder(const std::string& path);
std::optional<std::string> first_line(const std::filesystem::path& file);

}  // namespace truepeak::platform
