#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/comparison/sections.hpp"

namespace truepeak::report::compared {
namespace {

using core::compare::Difference;
using core::compare::Setting;
using core::compare::SettingValue;

std::string name_of(Setting setting) {
  switch (setting) {
    case Setting::ecc: return "ECC mode";
    case Setting::power_limit: return "power limit";
    case Setting::vbios: return "VBIOS";
    case Setting::driver: break;
  }
  return "driver";
}

std::string devices_text(const SettingValue& value, const std::multiset<std::string>& places) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  for (const core::compare::Origin& device : value.devices) {
    if (names.size() == most_named) break;
    // Where the setting of one GPU changed, only the file tells its runs apart.
    const std::string place = place_of(device);
    names.push_back(places.count(place) > 1 && device.file ? fmt::format("{} in {}", place, *device.file) : place);
  }
  const std::size_t left_out = value.devices.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "), left_out > 0 ? fmt::format(" and {} more", left_out) : "");
}

}  // namespace

std::string differences_sentence(std::span<const Difference> differences) {
  std::set<Setting> settings;
  for (const Difference& each : differences) settings.insert(each.setting);
  std::vector<std::string> names;
  std::ranges::transform(settings, std::back_inserter(names), name_of);
  return fmt::format("Settings that differ: {}.", fmt::join(names, ", "));
}

void add_differences(std::span<const Difference> differences, Page& page) {
  if (differences.empty()) return;
  Table table{{{"Board"}, {"Setting"}, {"Value"}, {"GPUs", true}, {.title = "Where", .prose = true}}};
  for (const Difference& difference : differences) {
    std::multiset<std::string> places;
    for (const SettingValue& value : difference.values)
      std::ranges::transform(value.devices, std::inserter(places, places.end()), place_of);
    for (const SettingValue& value : difference.values) {
      table.rows.push_back({difference.board, name_of(difference.setting), value.value, std::to_string(value.count),
                            devices_text(value, places)});
    }
  }
  page.sections.push_back({"Settings that differ", {std::move(table)}});
}

}  // namespace truepeak::report::compared
