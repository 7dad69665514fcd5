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

// The running program's own file, past any links. Empty where the system does not say.
std::filesystem::path program_file();

// Nothing where the variable is unset or empty. Unlike environment(), it keeps letters outside Windows' code page.
std::optional<std::filesystem::path> path_in(const char* variable);

// The entries of a list such as PATH, without those that depend on the current folder.
std::vector<std::filesystem::path> folders_in(const char* variable);

// On Windows, the file of this name in System32, where the display driver puts its libraries. Elsewhere, the name.
std::string system_library(const std::string& name);

}  // namespace truepeak::platform
