#include <windows.h>
// After windows.h, which it needs.
#include <powrprof.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "platform/system.hpp"

namespace truepeak::platform {
namespace {

// `fill` is a function of Windows that writes a path and returns its length.
std::filesystem::path path_from(auto fill) {
  std::wstring text(UNICODE_STRING_MAX_CHARS, L'\0');
  text.resize(fill(text.data(), UNICODE_STRING_MAX_CHARS));
  return text;
}

}  // namespace

std::filesystem::path program_file() {
  return path_from([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

std::optional<std::filesystem::path> path_in(const char* variable) {
  const wchar_t* value = _wgetenv(std::filesystem::path(variable).c_str());
  if (value == nullptr || *value == L'\0') return std::nullopt;
  return value;
}

std::string system_library(const std::string& name) { return (path_from(GetSystemDirectoryW) / name).string(); }

void set_environment(const char* name, const std::string& value) { _putenv_s(name, value.c_str()); }
std::string host_name() { return environment("TRUEPEAK_HOST").value_or(environment("COMPUTERNAME").value_or("")); }
std::string operating_system() { return "Windows"; }

std::optional<bool> on_battery() {
  SYSTEM_POWER_STATUS status{};
  // An unknown state sets the bit for no battery too.
  if (GetSystemPowerStatus(&status) == 0 || (status.BatteryFlag & BATTERY_FLAG_NO_BATTERY) != 0 ||
      status.ACLineStatus == AC_LINE_UNKNOWN)
    return std::nullopt;
  return status.ACLineStatus == AC_LINE_OFFLINE;
}

std::optional<std::string> power_plan() {
  GUID* plan = nullptr;
  if (PowerGetActiveScheme(nullptr, &plan) != ERROR_SUCCESS) return std::nullopt;
  std::array<wchar_t, 256> name{};
  DWORD bytes = sizeof name - sizeof(wchar_t);
  const DWORD status =
      PowerReadFriendlyName(nullptr, plan, nullptr, nullptr, reinterpret_cast<UCHAR*>(name.data()), &bytes);
  LocalFree(plan);
  return status == ERROR_SUCCESS ? std::optional(std::filesystem::path(name.data()).string()) : std::nullopt;
}

}  // namespace truepeak::platform
