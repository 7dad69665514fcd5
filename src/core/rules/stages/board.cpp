// The state of the board: its memory, its link, and who else uses it.

#include <algorithm>
#include <cmath>

#include "core/rules/stages.hpp"

namespace truepeak::core::rules {
namespace {

// Memory clocks that differ by less than this share are the same clock.
constexpr double same_memory_clock = 0.002;
// Only a memory clock below this share of the board's own highest was set by someone. Variants of a board are sold with
// slower memory, and many lower it by some percent under CUDA.
constexpr double memory_clock_was_set_below = 0.85;
// A laptop's processor mostly gives a GPU so many lanes, whatever it has.
constexpr int usual_laptop_lanes = 8;

// The lanes that board and slot both have. NVML often gives the board's own width whatever the slot,
// so its word is taken only for boards with HBM: servers wire those in full, and smaller ones often x8.
std::optional<int> lanes_due(const Evidence& e, Link rated) {
  if (e.settings.slot_lanes) return std::min(*e.settings.slot_lanes, rated.lanes);
  if (e.board.segment != Segment::data_centre || !e.board.memory_type.starts_with("HBM") || !e.settings.max_link)
    return std::nullopt;
  return std::min(e.settings.max_link->lanes, rated.lanes);
}

std::optional<Finding> usual_laptop_link(const Evidence& e, Link rated) {
  if (!e.reported || !e.in_laptop() || rated.lanes <= usual_laptop_lanes) return std::nullopt;
  return Finding{
      .cause = Cause::link,
      .kept = static_cast<double>(usual_laptop_lanes) / rated.lanes,
      .basis = Basis::typical,
      .evidence = fmt::format("most laptops connect {} of its {} PCIe lanes", usual_laptop_lanes, rated.lanes)};
}

}  // namespace

std::optional<Finding> memory_clock(const Evidence& e) {
  if (!e.limited_by_memory() || !e.conditions.memory_clock_mhz || !e.board.gbps_per_pin) return std::nullopt;
  const double mhz = *e.conditions.memory_clock_mhz;
  const double rated_mhz = *e.board.gbps_per_pin * giga / mega / 2;
  const double kept = mhz / rated_mhz;
  if (kept <= 0 || std::abs(kept - 1) < same_memory_clock) return std::nullopt;

  Finding finding{.cause = Cause::memory_clock,
                  .kept = kept,
                  .basis = e.basis(),
                  .evidence = fmt::format("the memory ran at {:.0f} MHz, not {:.0f}", mhz, rated_mhz)};
  if (mhz > memory_clock_was_set_below * e.highest_memory_clock_mhz.value_or(rated_mhz) || kept > 1) return finding;
  if (e.in_laptop()) {
    blame_power_saving(e, finding);
  } else if (is_jetson(e.board)) {
    offer_remedy(finding, fmt::format("{} raises the memory clock", jetson_remedy), kept);
  } else {
    const std::string commands = setting_commands(e.settings, {"-rmc", "-rac"});
    offer_remedy(finding, fmt::format("If the memory clock was set, {} reset it", commands), kept);
    finding.advice += " If not, it is stuck.";
  }
  return finding;
}

// GDDR memory keeps its check bits among the data. HBM has extra pins for them, and so no row.
std::optional<Finding> ecc(const Evidence& e) {
  const bool on_as_sold = e.board.segment == Segment::data_centre;
  if (!e.limited_by_memory() || !e.ecc.value_or(on_as_sold)) return std::nullopt;
  const auto cost = typical(e.board, "ecc");
  if (!cost || cost->usual >= 1) return std::nullopt;
  return typical_finding(Cause::ecc, *cost,
                         fmt::format("ECC is on{}, and its check bits take some of the {} memory's bandwidth",
                                     e.ecc ? "" : " as this board is sold", e.board.memory_type));
}

std::optional<Finding> link(const Evidence& e) {
  if (!is_pcie(e.metric) || !e.board.pcie) return std::nullopt;
  const Link rated = *e.board.pcie;
  if (!e.conditions.link) return usual_laptop_link(e, rated);
  const Link seen = *e.conditions.link;
  const auto seen_rate = signalling_rate(seen);
  const auto rated_rate = signalling_rate(rated);
  if (seen == rated || !seen_rate || !rated_rate) return std::nullopt;

  Finding finding{.cause = Cause::link,
                  .kept = *seen_rate / *rated_rate,
                  .basis = e.basis(),
                  .evidence = fmt::format("the link was {}{}; the board has {}", to_string(seen),
                                          e.reported ? "" : " under load", to_string(rated))};
  if (finding.kept >= 1) return finding;
  // A hypervisor may hide that the host is a generation behind, but no such host is at the idle speeds.
  const bool asleep = seen.generation <= 2 && e.settings.max_link && seen.generation < e.settings.max_link->generation;
  if (e.in_laptop()) {  // its maker chose how many lanes to solder
    if (asleep) blame_power_saving(e, finding);
  } else if (asleep || seen.lanes < lanes_due(e, rated)) {
    finding.degraded = true;
    finding.advice = fmt::format(
        "The link is below what its slot allows. Reseat the board, and check any riser and the BIOS's link speed: {}.",
        gain_text(finding.kept));
  } else {
    finding.recoverable = 1 - finding.kept;
    finding.advice = fmt::format("In a {} slot (see the mainboard's manual and BIOS), transfers would be {}.",
                                 to_string(rated), gain_text(finding.kept));
  }
  return finding;
}

std::optional<Finding> shared_device(const Evidence& e) {
  // Copy engines are not time-sliced along with the SMs, which are what the probe sees.
  if (is_pcie(e.metric) || !e.time_share || !e.takes_turns()) return std::nullopt;

  Finding finding{.cause = Cause::shared_device,
                  .kept = *e.time_share,
                  .evidence = fmt::format("a probe got {:.0f}% of the device's time", 100 * *e.time_share)};
  if (const int others = e.conditions.other_processes.value_or(0); others > 0)
    finding.evidence += fmt::format("; {} other {}", others, others == 1 ? "process" : "processes");
  const std::string viewer = process_viewer(e.board, e.settings);
  offer_remedy(finding, fmt::format("Other work shares this device. Stop it ({} shows it) and run again", viewer),
               finding.kept);
  return finding;
}

double kept_by_board(const Evidence& e) { return kept_by(run_rules(e, {memory_clock, ecc, shared_device})); }

std::vector<Finding> board_stage(const Evidence& e) { return run_rules(e, {memory_clock, ecc, link, shared_device}); }

}  // namespace truepeak::core::rules
