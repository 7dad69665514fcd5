#include "formats/pasted/snapshot_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

struct Bounds {
  std::string_view subject;
  std::string_view unit;
  double least = 0;  // where this is above 0, a 0 is the tool's way to say that it does not know
  double most = 0;
  bool whole = true;  // as printed, so that "1.980 MHz" cannot pass for two megahertz
};

constexpr double most_errors = 1e18;

constexpr Bounds bounds_of(Field field) {
  if (is_error_count(field)) return {"the count of errors", "", 0, most_errors};
  switch (field) {
    case Field::index: return {"the GPU's index", "", 0, 9999};
    case Field::sm_clock:
    case Field::graphics_clock:
    case Field::max_sm_clock: return {"the SM clock", "MHz", 2, 10'000};
    case Field::memory_clock:
    case Field::max_memory_clock: return {"the memory clock", "MHz", 2, 50'000};
    case Field::average_power:
    case Field::power:
    case Field::instant_power: return {"the power draw", "W", 0.001, 10'000, false};
    case Field::temperature: return {"the temperature", "C", -60, 200, false};
    case Field::memory_temperature: return {"the memory's temperature", "C", -60, 200, false};
    case Field::max_operating:
    case Field::slowdown:
    case Field::max_memory_operating: return {"the limit of temperature", "C", -200, 255};
    case Field::thermal_margin: return {"the thermal margin", "C", -200, 200};
    case Field::busy: return {"the utilization", "%", 0, 100, false};
    case Field::pcie_gen:
    case Field::max_pcie_gen: return {"the PCIe generation", "", 1, 8};
    case Field::pcie_width:
    case Field::max_pcie_width: return {"the link width", "x", 1, 32};
    case Field::memory: return {"the memory size", "MiB", 1, 1e8};
    case Field::capability: return {"the compute capability", "", 1, 99, false};
    case Field::sms: return {"the number of SMs", "", 1, 9999};
    case Field::l2: return {"the L2 size", "bytes", 1, 1e11};
    case Field::bus: return {"the bus width", "-bit", 1, 1e6};
    // The driver divides by a nominal period, so a share can exceed 100.
    case Field::power_violation:
    case Field::thermal_violation: return {"the violation", "%", 0, 1e4};
    default: return {"the power limit", "W", 1, 10'000, false};
  }
}

constexpr auto all_bounds = [] {
  std::array<Bounds, static_cast<std::size_t>(Field::idle)> all{};
  for (std::size_t at = 0; at < all.size(); ++at) all[at] = bounds_of(static_cast<Field>(at));
  return all;
}();

// A board with no sensor on its memory may print 0, and a limit that no chip could keep is a margin to T.Limit.
constexpr bool is_no_temperature(Field field, double value) {
  constexpr double lowest_limit_c = 30;
  if (field == Field::memory_temperature) return value == 0;
  return field >= Field::max_operating && field <= Field::max_memory_operating && value < lowest_limit_c;
}

bool read_switch(std::string_view value, const Line& line) {
  const std::string_view word = first_word(value);
  if (is_one_of(word, {"active", "enabled", "on", "yes", "1"})) return true;
  if (is_one_of(word, {"disabled", "off", "no", "0"}) || value.starts_with("not active")) return false;
  for (const std::string_view whole : {"active", "not active", "enabled", "disabled", "yes"}) {
    if (whole.starts_with(value)) throw CutOff(line);
  }
  line.refuse("the state", value, "is neither on nor off");
}

// Drivers add to the actions, and all but one mean that there has been a fault.
bool read_recovery_action(std::string_view value, const Line& line) {
  if (is_one_of(value, {"n", "no", "non", "n/"})) throw CutOff(line);
  return first_word(value) != "none";
}

std::uint32_t read_mask(std::string_view value, const Line& line) {
  constexpr std::size_t printed_size = 18;
  if (value.starts_with("0x") && value.size() < printed_size) throw CutOff(line);
  std::uint32_t mask = 0;
  const char* end = value.data() + value.size();
  if (value.starts_with("0x")) {
    const auto [stop, error] = std::from_chars(value.data() + 2, end, mask, 16);
    if (error == std::errc{} && stop == end) return mask;
  }
  line.refuse("the mask of reasons", value, "is not 0x and 16 digits");
}

// NVML's P32 is a state that it does not know.
std::optional<int> read_performance_state(std::string_view value, const Line& line) {
  const std::string_view word = first_word(value);
  if (is_one_of(word, {"unknown", "p32"})) return std::nullopt;
  if (is_one_of(word, {"p", "n", "n/"})) throw CutOff(line);
  const int state = word.starts_with('p') ? core::parse_number<int>(word.substr(1)).value_or(-1) : -1;
  if (state >= 0 && state <= 15) return state;
  line.refuse("the performance state", value, "is not P0 to P15");
}

}  // namespace

void SnapshotBuilder::read(Field field, std::string_view value, const Line& line, Unit unit) {
  constexpr std::size_t longest_text = 200;
  if (value.size() > longest_text) line.refuse("the value", value, "is too long");
  // Nearly every value of a long log is a bare whole number.
  if (unit == Unit::optional && field < Field::idle && !value.empty() && value.size() < 9) {
    int whole = 0;
    std::size_t digits = 0;
    for (; digits < value.size() && is_digit(value[digits]); ++digits) whole = whole * 10 + (value[digits] - '0');
    if (digits == value.size()) return set(field, whole, line);
  }
  if (is_unknown(value)) {
    seen_.set(static_cast<std::size_t>(field));
    return;
  }
  if (field < Field::idle) read_quantity(field, value, line, unit);
  if (field >= Field::idle && field <= Field::mig) keep(field, read_switch(value, line) ? 1 : 0);
  if (field == Field::recovery_action) keep(field, read_recovery_action(value, line) ? 1 : 0);
  if (field == Field::reason_mask) keep(field, read_mask(value, line));
  if (const auto state = field == Field::performance_state ? read_performance_state(value, line) : std::nullopt)
    keep(field, *state);
  if (const auto model = field == Field::driver_model ? core::from_id<core::DriverModel>(value) : std::nullopt)
    keep(field, static_cast<int>(*model));
  if (field == Field::name) {
    identity_.name = line.as_printed(value);
    std::erase_if(identity_.name, is_emphasis);
  }
  if (field == Field::bus_id) identity_.bus_id = value;
  if (field == Field::uuid) identity_.uuid = first_word(value);
  seen_.set(static_cast<std::size_t>(field));
}

void SnapshotBuilder::read_quantity(Field field, std::string_view value, const Line& line, Unit unit) {
  const Bounds& bounds = all_bounds.at(static_cast<std::size_t>(field));
  std::size_t digits = value.starts_with('-') ? 1 : 0;
  while (digits < value.size() && (is_digit(value[digits]) || is_any_of(value[digits], ".,e+"))) ++digits;
  const std::optional<double> number = decimal(value.substr(0, digits));
  if (!number && is_one_of(value, {"n", "n/", "[", "[n", "[n/", "[n/a"})) throw CutOff(line);
  if (!number || (bounds.whole && *number != std::floor(*number))) {
    line.refuse(bounds.subject, value, bounds.whole ? "is not a plain whole number" : "is not a plain number",
                starts_with_digit(value) ? "Write it with no thousands separator." : paste_it_unchanged);
  }
  // People point at a value with words after its unit.
  const std::string_view given = first_word(value.substr(digits));
  const auto same = [](char left, char right) { return left == lower(right); };
  const bool begins_unit =
      given.size() <= bounds.unit.size() && std::equal(given.begin(), given.end(), bounds.unit.begin(), same);
  const bool other_spelling = field == Field::memory && is_one_of(given, {"mb", "mbytes"});
  const bool remark = bounds.unit.empty() && value.substr(digits).starts_with(' ') && !starts_with_digit(given);
  if (!begins_unit && !other_spelling && !remark) {
    line.refuse(bounds.subject, value,
                bounds.unit.empty() ? "is not a plain number" : fmt::format("is not in {}", bounds.unit));
  }
  if (begins_unit && given.size() < bounds.unit.size() && (unit == Unit::required || !given.empty()))
    throw CutOff(line);
  set(field, *number, line);
}

void SnapshotBuilder::set(Field field, double value, const Line& line) {
  const Bounds& bounds = all_bounds.at(static_cast<std::size_t>(field));
  if ((value == 0 && bounds.least > 0) || is_no_temperature(field, value)) return;
  if (value < bounds.least || value > bounds.most) {
    line.refuse(bounds.subject, fmt::format("{}", value),
                trimmed(fmt::format("is outside {} to {} {}", bounds.least, bounds.most, bounds.unit)));
  }
  keep(field, adds_up(field) ? values_[static_cast<std::size_t>(field)] + value : value);
  if (field == Field::index) identity_.index = static_cast<int>(value);
  if (field == Field::power_violation) keep(Field::power_cap, value);
  if (field == Field::thermal_violation) keep(Field::thermal, value);
}

void SnapshotBuilder::keep(Field field, double value) {
  const auto at = static_cast<std::size_t>(field);
  values_[at] = value;
  seen_.set(at);
  known_.set(at);
}

template <typename Value, typename... Others>
inline std::optional<Value> SnapshotBuilder::first_of(Field field, Others... others) const {
  const auto at = static_cast<std::size_t>(field);
  if (known_[at]) return static_cast<Value>(values_[at]);
  if constexpr (sizeof...(others) > 0) return first_of<Value>(others...);
  return std::nullopt;
}

template <typename Value>
inline void SnapshotBuilder::copy_if_known(std::optional<Value>& target, Field field) const {
  if (const auto value = first_of<Value>(field)) target = value;
}

std::optional<std::uint64_t> SnapshotBuilder::reasons() const {
  if (const auto mask = first_of<std::uint64_t>(Field::reason_mask)) return mask;
  constexpr auto first = static_cast<std::size_t>(Field::idle);
  std::uint64_t active = 0;
  for (std::size_t at = first; at <= static_cast<std::size_t>(Field::reliability); ++at) {
    if (values_[at] != 0) active |= std::uint64_t{1} << (at - first);
  }
  // A few inactive reasons, picked out or cut off, are no all-clear.
  const bool enough_shown = first_of(Field::power_cap) && first_of(Field::hardware, Field::thermal);
  return active != 0 || enough_shown ? std::optional(active) : std::nullopt;
}

core::Snapshot SnapshotBuilder::build() const {
  return {.sm_clock_mhz = first_of(Field::sm_clock, Field::graphics_clock),
          .max_sm_clock_mhz = first_of(Field::max_sm_clock),
          .memory_clock_mhz = first_of(Field::memory_clock),
          .power_w = first_of(Field::average_power, Field::power, Field::instant_power),
          .power_limit_w = first_of(Field::enforced_limit, Field::power_limit),
          .temperature_c = first_of(Field::temperature),
          .thermal_margin_c = first_of<float>(Field::thermal_margin),
          .busy_percent = first_of<float>(Field::busy),
          .memory_temperature_c = first_of<float>(Field::memory_temperature),
          .performance_state = first_of<int>(Field::performance_state),
          .pcie_gen = first_of<int>(Field::pcie_gen),
          .pcie_width = first_of<int>(Field::pcie_width),
          .ecc = first_of<bool>(Field::ecc),
          .reasons = reasons()};
}

void SnapshotBuilder::add_facts_to(core::PastedFacts& facts) const {
  if (compute_processes_ > 0) facts.compute_processes = compute_processes_;
  if (const auto capability = first_of(Field::capability)) facts.capability = fmt::format("{:.1f}", *capability);
  if (const auto mebibytes = first_of(Field::memory)) facts.memory_bytes = *mebibytes * (1 << 20);
  copy_if_known(facts.sms, Field::sms);
  copy_if_known(facts.l2_bytes, Field::l2);
  copy_if_known(facts.bus_bits, Field::bus);
  copy_if_known(facts.max_memory_clock_mhz, Field::max_memory_clock);
  copy_if_known(facts.default_power_limit_w, Field::default_limit);
  copy_if_known(facts.max_power_limit_w, Field::max_limit);
  copy_if_known(facts.max_pcie_gen, Field::max_pcie_gen);
  copy_if_known(facts.max_pcie_width, Field::max_pcie_width);
  copy_if_known(facts.mig, Field::mig);
  if (const auto model = first_of<int>(Field::driver_model))
    facts.driver_model = static_cast<core::DriverModel>(*model);
  copy_if_known(facts.integrated, Field::integrated);
  copy_if_known(facts.max_operating_c, Field::max_operating);
  copy_if_known(facts.slowdown_c, Field::slowdown);
  copy_if_known(facts.max_memory_operating_c, Field::max_memory_operating);
}

// A paste may show the same errors at several levels, or only some of the places, so the largest account is taken.
inline std::optional<std::uint64_t> SnapshotBuilder::ecc_count(Field total, Field dram, Field sram, Field parts) const {
  if (!first_of(total, dram, sram, parts)) return std::nullopt;
  const auto count = [this](Field field) { return values_[static_cast<std::size_t>(field)]; };
  const double by_place = count(dram) + std::max(count(sram), count(parts));
  return static_cast<std::uint64_t>(std::max(count(total), std::min(by_place, most_errors)));
}

void SnapshotBuilder::add_errors_to(core::ErrorCounts& errors) const {
  using enum Field;
  // Most rows of a long log have none.
  static const auto of_errors = [] {
    std::bitset<fields> mask;
    for (std::size_t at = 0; at < fields; ++at) {
      const auto field = static_cast<Field>(at);
      mask[at] = is_error_count(field) || field == recovery_action || (field >= remap_pending && field <= remap_failed);
    }
    return mask;
  }();
  if ((known_ & of_errors).none()) return;
  if (const auto count = ecc_count(corrected, corrected_dram, corrected_sram, corrected_part))
    errors.ecc_corrected = count;
  if (const auto count = ecc_count(uncorrected, uncorrected_dram, uncorrected_sram, uncorrected_part))
    errors.ecc_uncorrected = count;
  copy_if_known(errors.pcie_replays, replays);
  copy_if_known(errors.rows_remapped_correctable, rows_correctable);
  copy_if_known(errors.rows_remapped_uncorrectable, rows_uncorrectable);
  if (const auto failed = std::max(first_of<bool>(remap_failed), first_of<bool>(unrepairable)))
    errors.remap_failed = failed;
  copy_if_known(errors.sram_worn_out, sram_worn_out);
  if (const auto needed =
          std::max({first_of<bool>(recovery_action), first_of<bool>(channel_repair), first_of<bool>(tpc_repair)}))
    errors.recovery_needed = needed;
  // Boards before Ampere retire a page where later ones remap a row.
  copy_if_known(errors.remap_pending, retirement_pending);
  if (!first_of<bool>(retirement_pending).value_or(false)) copy_if_known(errors.remap_pending, remap_pending);
}

}  // namespace truepeak::formats::paste
