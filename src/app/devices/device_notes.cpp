#include "app/devices/device_notes.hpp"

#include <fmt/format.h>

#include "core/rules/host_advice.hpp"

namespace truepeak::app {
namespace {

std::optional<std::string> catalog_note(const core::Device& device) {
  const core::Board board = core::identify(device);
  if (board.virtual_gpu) {
    return fmt::format("This is a virtual GPU on the {}, and the hypervisor may give it only a share of the time.",
                       board.name);
  }
  if (board.rates.restricted)
    return "This is a mining card. The peaks are its chip's, and its firmware may slow some arithmetic thirtyfold.";
  if (board.confidence != core::Confidence::reported) {
    if (!board.name.starts_with("Jetson")) return std::nullopt;
    return fmt::format("The peaks are those of a {}.", board.name);
  }
  if (board.mig_slice) {
    return "This is a MIG slice: its peaks come from what the driver reports, and clocks and power are the whole "
           "card's.";
  }
  if (board.rates.dense.empty()) {
    return fmt::format(
        "The catalog lacks this board and its compute capability, {}: its memory peak comes from what "
        "the driver reports, and its arithmetic has none.",
        board.rates.capability);
  }
  return "The catalog lacks this board, so its peaks come from what the driver reports.";
}

std::optional<std::string> power_note(const core::Device& device) {
  const core::BoardSettings& settings = device.settings;
  if (device.gpu->integrated) {
    return fmt::format("This GPU shares its memory, and that memory's bandwidth, with the CPU.{}",
                       settings.power_mode ? fmt::format(" The power mode is {}.", *settings.power_mode) : "");
  }
  if (!settings.on_battery.has_value()) return std::nullopt;
  return fmt::format("The machine is on {}{}.", *settings.on_battery ? "battery" : "mains power",
                     settings.power_mode ? ", with the power plan " + *settings.power_mode : "");
}

std::optional<std::string> windows_note(const core::BoardSettings& settings) {
  if (!core::pages_memory(settings)) return std::nullopt;
  return settings.driver_model == core::DriverModel::wsl
             ? "Under WSL, Windows drives the GPU: launches take longer than on Linux, and settings are changed there."
             : "Windows sends launches in batches, so they take longer than on Linux.";
}

}  // namespace

std::vector<std::string> notes_on(const core::Device& device) {
  std::vector<std::string> notes;
  for (const auto& note : {catalog_note(device), power_note(device), windows_note(device.settings)}) {
    if (note) notes.push_back(*note);
  }
  return notes;
}

std::optional<std::string> note_on_missing_readings(const core::Device& device, const core::Reading& reading) {
  // A Jetson has no link, and shows no reason but heat.
  const bool board = !device.gpu->integrated;
  const std::pair<bool, std::string_view> all[] = {{!reading.power_w, "power"},
                                                   {!reading.power_limit_w && board, "the power limit"},
                                                   {!reading.temperature_c, "temperature"},
                                                   {!reading.memory_clock_mhz, "the memory clock"},
                                                   {!reading.reasons && board, "throttle reasons"},
                                                   {!reading.link && board, "the link"},
                                                   {!reading.other_processes, "other processes"}};
  std::vector<std::string_view> missing;
  for (const auto& [is_missing, name] : all) {
    if (is_missing) missing.push_back(name);
  }
  if (missing.empty()) return std::nullopt;
  return fmt::format("Not reported here: {}.", fmt::join(missing, ", "));
}

}  // namespace truepeak::app
