#include <algorithm>
#include <map>

#include "core/evidence/statistics.hpp"
#include "core/rules/faults.hpp"
#include "core/subjects/snapshot/gpu_state.hpp"

namespace truepeak::core {

namespace {

// An H100's clock swings between 1980 and 1215 MHz with its work, so a dip is lower than that.
constexpr double dip_below = 0.6;
// With under half of its power limit in use, nothing but a fault takes this much off a busy board's clock.
constexpr double dip_on_little_power_below = 0.8;
constexpr double little_power_below = 0.5;
// The clock that a board reaches is the one that a tenth of its samples pass.
constexpr double high_quantile = 0.9;
// The driver's figures lag behind each other, so a few samples prove nothing unless the log is short.
constexpr std::size_t fewest_samples = 3;
constexpr double share_of_a_long_log = 0.02;
constexpr double share_of_a_short_log = 0.2;

// What limits the clock in one sample.
enum class Limiter { usual, dip, heat, slowdown, fault };

double high_clock(std::span<const Reading> readings) {
  auto clocks = known(readings, &Reading::clock_mhz);
  if (clocks.empty()) return 0;
  const auto high = clocks.begin() + static_cast<std::ptrdiff_t>(high_quantile * static_cast<double>(clocks.size()));
  std::ranges::nth_element(clocks, high);
  return *high;
}

Limiter limiter_of(const Reading& reading, double high_mhz) {
  const Conditions now{.power_w = reading.power_w,
                       .power_limit_w = reading.power_limit_w,
                       .temperature_c = reading.temperature_c,
                       .thermal_margin_c = reading.thermal_margin_c,
                       .reasons = reading.reasons};
  if (now.names_a_fault()) return Limiter::fault;
  if (now.flagged(Reason::hardware_slowdown)) return Limiter::slowdown;
  if (now.flagged(Reason::software_thermal) || heat_of(now) >= Heat::at_its_limit) return Limiter::heat;
  const double low = now.power_share().value_or(1) < little_power_below ? dip_on_little_power_below : dip_below;
  return reading.clock_mhz.value_or(high_mhz) < low * high_mhz ? Limiter::dip : Limiter::usual;
}

Spell spell_of(std::span<const Reading> readings, std::size_t all) {
  return {.share = static_cast<double>(readings.size()) / static_cast<double>(all),
          .clock_mhz = median_if_any(known(readings, &Reading::clock_mhz)),
          .conditions = conditions_of(readings)};
}

}  // namespace

std::vector<Spell> spells_in(std::vector<Reading> readings) {
  const std::size_t all = readings.size();
  const double high_mhz = high_clock(readings);
  const Spell whole = spell_of(readings, all);
  std::map<Limiter, std::vector<Reading>> parts;
  for (const Reading& reading : readings) {
    if (const Limiter limiter = limiter_of(reading, high_mhz); limiter != Limiter::usual)
      parts[limiter].push_back(reading);
  }
  std::erase_if(readings, [&](const Reading& reading) { return limiter_of(reading, high_mhz) != Limiter::usual; });
  if (parts.empty() || !whole.clock_mhz || readings.empty()) return {whole};

  const double usual_mhz = median_if_any(known(readings, &Reading::clock_mhz)).value_or(0);
  std::vector<Spell> spells;
  for (const auto& [limiter, part] : parts) {
    const Spell spell = spell_of(part, all);
    const bool lasts = spell.share >= (part.size() >= fewest_samples ? share_of_a_long_log : share_of_a_short_log);
    const bool costs = spell.clock_mhz && spell.clock_mhz < (1 - policy::advise_above) * usual_mhz;
    if (costs && (lasts || limiter == Limiter::fault)) spells.push_back(spell);
    // Heat and flags that cost nothing are still a part of the usual state.
    if (!costs) readings.insert(readings.end(), part.begin(), part.end());
  }
  spells.insert(spells.begin(), spell_of(readings, all));
  return spells;
}

}  // namespace truepeak::core
