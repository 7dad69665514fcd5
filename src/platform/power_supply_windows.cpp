#include <windows.h>
// After windows.h, which it needs.
#include <powrprof.h>

#include <array>
#include <filesystem>

#include "platform/system.hpp"

namespace truepeak::platform {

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
