#include "core/rules/host_advice.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.hpp"

namespace truepeak::core {

std::string setting_commands(const BoardSettings& settings, std::initializer_list<std::string_view> arguments) {
  const bool wsl = settings.driver_model == DriverModel::wsl;
  const char* program = wsl ? "nvidia-smi.exe" : settings.driver_model ? "nvidia-smi" : "sudo nvidia-smi";
  // Without -i, the command would change every GPU of the machine.
  const std::string which = settings.smi_index ? fmt::format(" -i {}", *settings.smi_index) : "";
  std::string text;
  for (const std::string_view each : arguments)
    text += fmt::format("{}`{}{} {}`", text.empty() ? "" : " and ", program, which, each);
  if (!settings.driver_model) return text;
  return text + (wsl ? " (in Windows, as administrator)" : " (as administrator)");
}

bool can_be_measured(const Board& board) {
  constexpr double oldest_capability = 5;
  constexpr double oldest_embedded_capability = 7;
  return parse_number<double>(board.rates.capability).value_or(HUGE_VAL) >=
         (board.segment == Segment::embedded ? oldest_embedded_capability : oldest_capability);
}

bool is_jetson(const Board& board) {
  constexpr std::string_view gb10_capability = "12.1";
  return board.segment == Segment::embedded && board.rates.capability != gb10_capability;
}

std::string stuck_clock_remedy(const Board& board, const BoardSettings& settings) {
  if (board.segment == Segment::embedded)
    return "The usual cause on this machine is its USB-C power supply: shut down, and unplug that for a minute.";
  return fmt::format("If the clock was locked, {} frees it. Otherwise check the cooling and the power supply.",
                     setting_commands(settings, {"-rgc"}));
}

std::string process_viewer(const Board& board, const BoardSettings& settings) {
  if (board.segment == Segment::cpu) return "`top` or Task Manager";
  if (is_jetson(board)) return "`top`";
  return pages_memory(settings) ? "Windows' Task Manager" : "`nvidia-smi`";
}

std::string laptop_remedy(const BoardSettings& settings) {
  std::string remedy = settings.on_battery == false ? "The" : "Mains power with the";
  remedy += " maker's performance mode";
  if (settings.driver_model) return remedy + " (and Best performance in Windows' power settings)";
  return settings.power_mode.value_or("performance") == "performance"
             ? remedy
             : remedy + " (`powerprofilesctl set performance`)";
}

bool pages_memory(const BoardSettings& settings) {
  return settings.driver_model && settings.driver_model != DriverModel::tcc;
}

}  // namespace truepeak::core
