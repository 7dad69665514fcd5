#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/compare/checks.hpp"

namespace truepeak::core::compare {
namespace {

// In a fleet it is the odd ones that need finding. A host has this many, so a small comparison still names all.
constexpr std::size_t most_named_with_the_usual_value = 8;

std::optional<std::string> value_of(Setting setting, const Subject& subject) {
  switch (setting) {
    case Setting::ecc: return subject.device.gpu.value().ecc ? "on" : "off";
    case Setting::power_limit:
      return subject.power_limit_w ? std::optional(fmt::format("{:.0f} W", *subject.power_limit_w)) : std::nullopt;
    case Setting::vbios: return subject.device.settings.vbios;
    case Setting::driver: break;
  }
  const auto driver = subject.software.find("driver");
  return driver == subject.software.end() ? std::nullopt : std::optional(driver->second);
}

std::vector<SettingValue> values_among(Setting setting, const std::vector<const Subject*>& gpus) {
  std::vector<SettingValue> values;
  for (const auto& runs : gathered_by(gpus, [&](const Subject* gpu) { return value_of(setting, *gpu); })) {
    const auto value = value_of(setting, *runs.front());
    if (!value) continue;
    // A device counts once for each value that it had, with its last run there.
    std::vector<Origin> devices;
    for (const auto& of_one : gathered_by(runs, &Subject::identity)) devices.push_back(of_one.back()->origin);
    values.push_back({*value, devices.size(), std::move(devices)});
  }
  std::ranges::stable_sort(values, std::greater{}, &SettingValue::count);
  if (!values.empty() && values.front().count > most_named_with_the_usual_value) values.front().devices = {};
  return values;
}

}  // namespace

std::vector<Difference> find_differences(std::span<const Subject> subjects, std::span<const Subject> baseline) {
  std::map<std::string, std::vector<const Subject*>> by_board;
  for (const auto runs : {baseline, subjects}) {
    for (const Subject& subject : runs) {
      // A GPU that could not be opened has told nothing about itself.
      if (subject.device.gpu && !subject.error) by_board[subject.board()].push_back(&subject);
    }
  }
  std::vector<Difference> differences;
  for (const auto& [board, gpus] : by_board) {
    for (const Setting setting : {Setting::ecc, Setting::power_limit, Setting::vbios, Setting::driver}) {
      auto values = values_among(setting, gpus);
      if (values.size() > 1) differences.push_back({board, setting, std::move(values)});
    }
  }
  return differences;
}

}  // namespace truepeak::core::compare
