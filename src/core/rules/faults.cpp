#include "core/rules/faults.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/models/usual_clock.hpp"
#include "core/rules/host_advice.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core {

namespace {

// Degrees below the temperature at which the board says that it slows down.
constexpr double warm_within_c = 5;
constexpr double at_its_limit_within_c = 2;
// For boards that do not say. By nvidia-smi, a GeForce or a V100 starts to slow down at 83 C, and most others by 88.
constexpr double warm_from_c = 80;
constexpr double at_its_limit_from_c = 83;
constexpr double overheated_from_c = 90;
// A Jetson's software starts to slow it at this temperature, by NVIDIA's guides for the Orin modules.
constexpr double jetson_overheated_from_c = 99;
// Power goes at least with the clock, so below this share of its rating no board can fill its default limit.
constexpr double cannot_fill_its_limit_below = 0.27;
// The lowest step of a GeForce's clock.
constexpr double lowest_clock_mhz = 210;
// A flag without the clock that would size it counts where the result is low by what makes one `limited`.
constexpr double result_shows_it_below = 1 - policy::limited_above;
// NVIDIA's DCGM allows 80 replays in its PCIe test, and 8 a minute in its health watch. The counter does not say how
// old it is, so what came before a run is held to a day at that rate. Healthy boards in public logs show up to 120.
constexpr double most_replays_in_a_test = 80;
constexpr double most_replays_a_minute = 8;
constexpr double most_earlier_replays = most_replays_a_minute * 60 * 24;
constexpr double seconds_a_minute = 60;
// A few replaced rows are normal wear. With this many, a bank may have no spare one left.
constexpr std::uint64_t spare_rows_of_a_bank = 8;
// Chance flips a bit in days. So many within one run come from a bad cell.
constexpr std::uint64_t many_corrected_errors = 1000;

bool has_a_clock_to_size(const Evidence& e) { return is_compute(e.metric) && e.clock_mhz && e.board.boost_mhz > 0; }

Candidate reported_by_the_board(Cause cause) {
  return {cause, "the board reports it, and the SM clock under load shows what it costs"};
}

std::optional<Concern> slowdown(const Evidence& e, std::span<const Finding> sized) {
  Conditions now = e.conditions;
  now.reasons = now.reasons.value_or(0) | (e.reasons_seen & Conditions::fault_bits);
  // A laptop pulls the brake by design when its cable is out, and a burst is shorter than the driver's lag.
  const bool by_design = e.on_battery() && !now.flagged(Reason::hardware_thermal);
  if (by_design || !e.sustained || std::ranges::any_of(sized, [](const Finding& each) {
        return each.cause == Cause::hardware_slowdown && each.degraded;
      }))
    return std::nullopt;
  const Candidate candidate = reported_by_the_board(Cause::hardware_slowdown);
  if (now.names_a_fault()) return Concern{Verdict::suspect, slowdown_advice(now), candidate};
  if (!now.flagged(Reason::hardware_slowdown) || (has_a_clock_to_size(e) && !e.reported)) return std::nullopt;
  // Without its trigger, the flag may be a passing change of P-state.
  if (e.any_work || has_a_clock_to_size(e)) return Concern{Verdict::unknown, slowdown_advice(now), candidate};
  return Concern{Verdict::suspect, slowdown_advice(now), candidate, result_shows_it_below};
}

bool heat_is_flagged(const Evidence& e) {
  return e.conditions.flagged(Reason::software_thermal) &&
         (heat_of(e.conditions) != Heat::cool || !rules::at_power_limit(e));
}

Concern heat_concern(const Evidence& e, Verdict verdict, double below = HUGE_VAL) {
  const Conditions& now = e.conditions;
  const Heat level = heat_of(now);
  std::string at = now.temperature_c ? fmt::format(" at {:.0f} C", *now.temperature_c) : "";
  if (const double margin = now.thermal_margin_c.value_or(0); margin < 0)
    at += fmt::format(", with the chip or its memory {:.0f} C past its limit", -margin);
  else if (now.thermal_margin_c && level >= Heat::at_its_limit)
    at += ", with the chip or its memory at its limit";
  return {verdict,
          fmt::format("Heat may be slowing the board{}. Improve the cooling (airflow, dust, fans).",
                      level == Heat::cool ? at + ", since its memory can be much hotter than that" : at),
          heat_is_flagged(e) ? reported_by_the_board(Cause::thermal)
                             : Candidate{Cause::thermal, "see `nvidia-smi -q -d TEMPERATURE,PERFORMANCE` under load"},
          below};
}

// No board is healthy past its limit, however good the result is.
std::optional<Concern> overheating(const Evidence& e, std::span<const Finding> sized) {
  const Conditions& now = e.conditions;
  const bool past_its_limit =
      is_jetson(e.board) ? now.temperature_c >= jetson_overheated_from_c : heat_of(now) == Heat::overheated;
  // A server must keep the chip from slowing. Good H100 boards do touch the limit of their memory, at 74 C on the chip.
  const bool server_slows = e.board.segment == Segment::data_centre && now.flagged(Reason::software_thermal) &&
                            now.temperature_c >= at_its_limit_from_c;
  const bool named = now.flagged(Reason::hardware_thermal) || std::ranges::any_of(sized, [](const Finding& each) {
                       return each.cause == Cause::thermal &&
                              (each.degraded || each.inconclusive || each.recoverable > policy::limited_above);
                     });
  if (!(past_its_limit || server_slows) || named || e.board.segment == Segment::cpu) return std::nullopt;
  return heat_concern(e, e.any_work && !has_a_clock_to_size(e) ? Verdict::limited : Verdict::unknown);
}

// Where no clock shows what it costs.
std::optional<Concern> heat(const Evidence& e, std::span<const Finding> sized) {
  if (std::ranges::count(sized, Cause::thermal, &Finding::cause) > 0 ||
      e.conditions.flagged(Reason::hardware_thermal) || e.board.segment == Segment::cpu || has_a_clock_to_size(e) ||
      !e.reported || is_pcie(e.metric))
    return std::nullopt;
  const Heat level = heat_of(e.conditions);
  const bool flagged = heat_is_flagged(e);
  if (!e.any_work) {
    if (!flagged && level < Heat::at_its_limit) return std::nullopt;
    return heat_concern(e, Verdict::limited, result_shows_it_below);
  }
  if (flagged && level >= Heat::warm) return heat_concern(e, Verdict::limited);
  const bool hot_on_little_power = level >= Heat::warm && !rules::at_power_limit(e);
  if (!flagged && !hot_on_little_power) return std::nullopt;
  return heat_concern(e, Verdict::unknown);
}

std::optional<Concern> setting(const Evidence& e, std::span<const Finding> /*sized*/) {
  if (!e.conditions.flagged(Reason::clock_setting) || has_a_clock_to_size(e) || !e.reported || is_pcie(e.metric))
    return std::nullopt;
  return Concern{e.any_work ? Verdict::unknown : Verdict::limited,
                 fmt::format("A setting holds the clock. {} resets it.", setting_commands(e.settings, {"-rgc"})),
                 reported_by_the_board(Cause::clock_setting), e.any_work ? HUGE_VAL : result_shows_it_below};
}

// Where the work or the board gives the clock no step of its own.
std::optional<Concern> stuck_clock(const Evidence& e, std::span<const Finding> /*sized*/) {
  if (has_a_clock_to_size(e) || !e.clock_mhz || !e.sustained || !e.fully_busy || is_pcie(e.metric) ||
      e.conditions.names_a_fault() || e.board.segment == Segment::cpu)
    return std::nullopt;
  if (e.board.boost_mhz > 0) {
    Evidence state = e;
    state.metric = Metric::fp32;
    state.any_work = true;
    const auto finding = rules::clock_cause(state);
    // Memory work that truepeak measures can fill the power limit at clocks that no arithmetic would show.
    if (!finding || !finding->degraded || (!e.reported && finding->cause == Cause::power_cap)) return std::nullopt;
    return Concern{Verdict::suspect, finding->advice, Candidate{finding->cause, "it " + finding->evidence}};
  }
  if (*e.clock_mhz > idle_clock_mhz || is_jetson(e.board) || e.conditions.flagged(Reason::clock_setting))
    return std::nullopt;
  const bool hot = e.conditions.flagged(Reason::software_thermal) || heat_of(e.conditions) >= Heat::at_its_limit;
  const Cause cause = hot ? Cause::thermal : e.conditions.flagged(Reason::power_cap) ? Cause::power_cap : Cause::clock;
  const std::string remedy =
      hot ? failed_cooling_advice : false_power_advice(e).value_or(stuck_clock_remedy(e.board, e.settings));
  return Concern{Verdict::suspect, fmt::format("No healthy board works at {:.0f} MHz. {}", *e.clock_mhz, remedy),
                 Candidate{cause, "see `nvidia-smi -q -d CLOCK,PERFORMANCE` under load"}};
}

std::optional<Concern> false_reading(const Evidence& e, std::span<const Finding> /*sized*/) {
  if (!e.conditions.false_power_w || false_power_advice(e)) return std::nullopt;
  // By itself it is harmless, but the board may cut its clock for it.
  const bool may_bite = e.conditions.flagged(Reason::power_cap) && !e.clock_mhz;
  return Concern{may_bite ? Verdict::unknown : Verdict::healthy,
                 fmt::format("The power reading of {:.0f} W is false, and was left out.", *e.conditions.false_power_w)};
}

}  // namespace

Heat heat_of(const Conditions& conditions) {
  if (const auto margin = conditions.thermal_margin_c) {
    if (*margin < -at_its_limit_within_c) return Heat::overheated;
    if (*margin <= at_its_limit_within_c) return Heat::at_its_limit;
    // A GeForce aims for a lower temperature than the one that it names as its limit.
    return *margin <= warm_within_c || conditions.temperature_c >= at_its_limit_from_c ? Heat::warm : Heat::cool;
  }
  const auto celsius = conditions.temperature_c;
  if (!celsius) return Heat::unread;
  if (*celsius >= overheated_from_c) return Heat::overheated;
  return *celsius >= at_its_limit_from_c ? Heat::at_its_limit : *celsius >= warm_from_c ? Heat::warm : Heat::cool;
}

std::string slowdown_advice(const Conditions& conditions) {
  if (conditions.flagged(Reason::power_brake)) {
    return "The power brake is on, which can cost three quarters of the speed. The server's management controller "
           "(BMC) or the mainboard usually sets it: read its event log and update its firmware, then check the power "
           "supply and its cables.";
  }
  if (conditions.flagged(Reason::hardware_thermal))
    return "The board is overheating, and cuts its clock to protect itself. Check the fans and the heat sink.";
  return "The board is protecting itself. Check the cooling and the power supply.";
}

std::optional<std::string> false_power_advice(const Evidence& e) {
  if (!e.clock_mhz) return std::nullopt;
  const Conditions& now = e.conditions;
  double stuck_mhz = std::max(idle_clock_mhz, cannot_fill_its_limit_below * e.board.boost_mhz);
  // Boards with a small limit, such as the T4, do fill it at a low clock, and a hot chip leaks power at any.
  if (const auto heavy = typical(e.board, "heavy_clock");
      heavy && !now.false_power_w && e.board.boost_mhz > 0 && !e.in_laptop())
    stuck_mhz = std::min(stuck_mhz, std::max(lowest_clock_mhz, heavy->suspect_below * e.board.boost_mhz / 2));
  const bool fills_its_limit = rules::at_power_limit(e) && !has_a_lowered_limit(e) && heat_of(now) < Heat::at_its_limit;
  const bool cut_for_it = now.false_power_w ? now.flagged(Reason::power_cap) || !now.reasons : fills_its_limit;
  if (!cut_for_it || *e.clock_mhz > stuck_mhz) return std::nullopt;
  return fmt::format(
      "It cannot draw {:.0f} W at {:.0f} MHz, so the power reading is false, and the board cuts its clock for it. If "
      "that goes on after the machine was switched off and on, its power sensor needs repair.",
      now.false_power_w.value_or(now.power_w.value_or(0)), *e.clock_mhz);
}

std::vector<Concern> memory_error_concerns(const Health& health) {
  const ErrorCounts& counts = health.after;
  std::vector<Concern> concerns;
  if (const auto errors = counts.ecc_uncorrected.value_or(0); errors > 0) {
    concerns.push_back(
        {Verdict::suspect, fmt::format("Uncorrectable memory errors since the driver was loaded: {}. Results may be "
                                       "wrong. Reset the GPU, and tell the vendor if they come back.",
                                       errors)});
  }
  if (const auto rows = counts.rows_remapped_uncorrectable.value_or(0); rows >= spare_rows_of_a_bank) {
    concerns.push_back(
        {Verdict::unknown,
         fmt::format("Memory rows replaced after uncorrectable errors: {}. If that count grows, tell the vendor.",
                     rows)});
  }
  if (counts.remap_pending.value_or(false))
    concerns.push_back({Verdict::suspect, "A bad memory row has to be remapped. Reset the GPU to do that."});
  if (counts.remap_failed.value_or(false))
    concerns.push_back({Verdict::suspect, "A bad memory row could not be remapped: tell the vendor."});
  if (counts.recovery_needed.value_or(false))
    concerns.push_back({Verdict::suspect, "The driver has met a fault, and asks for a reset of the GPU or a reboot."});
  if (counts.sram_worn_out.value_or(false))
    concerns.push_back(
        {Verdict::suspect, "The chip's own memory has had more errors than NVIDIA allows: tell the vendor."});
  // Corrected errors change no result, and a healthy board has a few.
  if (const auto corrected = growth(health.before.ecc_corrected, health.after.ecc_corrected).value_or(0); corrected > 0)
    concerns.push_back({corrected < many_corrected_errors ? Verdict::healthy : Verdict::unknown,
                        fmt::format("Corrected memory errors during this run: {}.", corrected)});
  return concerns;
}

std::vector<Concern> link_error_concerns(const Health& health, double seconds) {
  std::vector<Concern> concerns;
  if (const auto during = growth(health.before.pcie_replays, health.after.pcie_replays).value_or(0); during > 0) {
    const bool many = static_cast<double>(during) >
                      std::max(most_replays_in_a_test, most_replays_a_minute * seconds / seconds_a_minute);
    concerns.push_back({many ? Verdict::suspect : Verdict::healthy,
                        fmt::format("PCIe packets sent again during this run: {}.{}", during,
                                    many ? " Reseat the board, and check any riser." : "")});
  }
  if (const std::uint64_t before = health.before.pcie_replays.value_or(0);
      static_cast<double>(before) > most_earlier_replays) {
    concerns.push_back({Verdict::suspect, fmt::format("PCIe packets sent again since the driver was loaded: {}. If "
                                                      "that count grows, reseat the board and check any riser.",
                                                      before)});
  }
  return concerns;
}

std::vector<Concern> error_concerns(const Health& health, double seconds) {
  std::vector<Concern> concerns = memory_error_concerns(health);
  std::ranges::move(link_error_concerns(health, seconds), std::back_inserter(concerns));
  return concerns;
}

std::vector<Concern> hardware_concerns(const Evidence& e, std::span<const Finding> sized) {
  std::vector<Concern> concerns = error_concerns({e.errors, e.errors}, 0);
  for (const auto rule : {slowdown, stuck_clock, overheating, heat, setting, false_reading}) {
    if (auto concern = rule(e, sized)) concerns.push_back(*std::move(concern));
  }
  return concerns;
}

}  // namespace truepeak::core
