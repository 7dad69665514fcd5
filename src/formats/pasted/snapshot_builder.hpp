#pragma once

// A snapshot of one GPU, gathered value by value. Every format checks its values here, so all agree on what is valid.

#include <array>
#include <bitset>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/evidence/pasted.hpp"
#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

enum class Field {
  // Quantities
  index,
  sm_clock,
  graphics_clock,
  max_sm_clock,
  memory_clock,
  max_memory_clock,
  average_power,
  power,
  instant_power,
  enforced_limit,
  power_limit,
  default_limit,
  max_limit,
  temperature,
  thermal_margin,
  memory_temperature,
  max_operating,
  slowdown,
  max_memory_operating,
  busy,
  pcie_gen,
  max_pcie_gen,
  pcie_width,
  max_pcie_width,
  memory,
  capability,
  sms,
  l2,
  bus,
  power_violation,
  thermal_violation,
  // Counts of errors. Drivers give ECC's as a total, by DRAM and SRAM, or by the parts of SRAM, which add up.
  corrected,
  corrected_dram,
  corrected_sram,
  corrected_part,
  uncorrected,
  uncorrected_dram,
  uncorrected_sram,
  uncorrected_part,
  replays,
  rows_correctable,
  rows_uncorrectable,
  // Switches. The reasons are in the order of NVML's bits.
  idle,
  applications,
  power_cap,
  hardware,
  sync_boost,
  thermal,
  hardware_thermal,
  power_brake,
  display,
  board_limit,
  reliability,
  remap_pending,
  retirement_pending,
  channel_repair,
  tpc_repair,
  sram_worn_out,
  unrepairable,
  remap_failed,
  integrated,
  ecc,
  mig,
  // Text
  reason_mask,
  recovery_action,
  performance_state,
  driver_model,
  name,
  bus_id,
  uuid,
};

constexpr bool is_error_count(Field field) { return field >= Field::corrected && field < Field::idle; }
constexpr bool adds_up(Field field) { return field == Field::corrected_part || field == Field::uncorrected_part; }

// What tells one GPU from another. Any part may be missing.
struct Identity {
  std::optional<int> index;
  std::string name;
  std::string bus_id;
  std::string uuid;
};

// A number with no unit is whole where a header gives the unit, and has been cut off elsewhere.
enum class Unit { required, optional };

class SnapshotBuilder {
 public:
  // `value` is in lower case, but for a name that is no part of the line's text.
  void read(Field field, std::string_view value, const Line& line, Unit unit = Unit::required);
  // Takes a quantity in the unit that nvidia-smi prints.
  void set(Field field, double value, const Line& line);
  // Takes a listed process by its type, which is "c" for one that only computes.
  void count_process(std::string_view type) { compute_processes_ += type == "c" ? 1 : 0; }
  void identify(const Identity& identity) { identity_ = identity; }

  [[nodiscard]] bool has_seen(Field field) const { return seen_[static_cast<std::size_t>(field)]; }
  [[nodiscard]] bool empty() const { return seen_.none(); }
  [[nodiscard]] const Identity& identity() const { return identity_; }
  [[nodiscard]] core::Snapshot build() const;
  void add_facts_to(core::PastedFacts& facts) const;
  void add_errors_to(core::ErrorCounts& errors) const;

 private:
  static constexpr std::size_t fields = static_cast<std::size_t>(Field::uuid) + 1;

  void read_quantity(Field field, std::string_view value, const Line& line, Unit unit);
  void keep(Field field, double value);
  template <typename Value = double, typename... Others>
  [[nodiscard]] std::optional<Value> first_of(Field field, Others... others) const;
  template <typename Value>
  void copy_if_known(std::optional<Value>& target, Field field) const;
  [[nodiscard]] std::optional<std::uint64_t> reasons() const;
  [[nodiscard]] std::optional<std::uint64_t> ecc_count(Field total, Field dram, Field sram, Field parts) const;

  Identity identity_;
  int compute_processes_ = 0;
  std::array<double, fields> values_{};
  std::bitset<fields> seen_;  // even as "N/A"
  std::bitset<fields> known_;
};

}  // namespace truepeak::formats::paste
