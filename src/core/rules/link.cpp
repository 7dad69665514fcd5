#include <fmt/core.h>

#include <algorithm>
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

namespace {

// The lanes that board and slot both have. NVML often gives the board's own width whatever the slot,
// so its word is taken only for boards with HBM: servers wire those in full, and smaller ones often x8.
std::optional<int> lanes_due(const Evidence& e) {
  if (e.settings.slot_lanes) return std::min(*e.settings.slot_lanes, e.board.pcie->lanes);
  if (e.board.segment != Segment::data_centre || !e.board.memory_type.starts_with("HBM") || !e.settings.max_link)
    return std::nullopt;
  return std::min(e.settings.max_link->lanes, e.board.pcie->lanes);
}

// Their processors mostly give a GPU eight lanes, whatever it has.
std::optional<Finding> usual_laptop_link(const Evidence& e) {
  constexpr int usual_lanes = 8;
  if (!e.reported || !e.in_laptop() || e.board.pcie->lanes <= usual_lanes) return std::nullopt;
  return Finding{.cause = Cause::link,
                 .kept = static_cast<double>(usual_lanes) / e.board.pcie->lanes,
                 .basis = Basis::typical,
                 .evidence = fmt::format("most laptops connect {} of its {} lanes", usual_lanes, e.board.pcie->lanes)};
}

}  // namespace

std::optional<Finding> link(const Evidence& e) {
  if (!is_pcie(e.metric) || !e.board.pcie) return std::nullopt;
  if (!e.conditions.link) return usual_laptop_link(e);
  const Link rated = *e.board.pcie;
  const Link seen = *e.conditions.link;
  if (seen == rated || !signalling_rate(seen)) return std::nullopt;

  Finding finding{.cause = Cause::link,
                  .kept = *signalling_rate(seen) / signalling_rate(rated).value(),
                  .basis = e.basis(),
                  .evidence = fmt::format("the link was {}{}; the board has {}", to_string(seen),
                                          e.reported ? "" : " under load", to_string(rated))};
  if (finding.kept >= 1) return finding;
  // A hypervisor may hide that the host is a generation behind, but no such host is at the idle speeds.
  const bool asleep = seen.generation <= 2 && e.settings.max_link && seen.generation < e.settings.max_link->generation;
  const auto due = lanes_due(e);
  if (e.in_laptop()) {  // its maker chose how many lanes to solder
    if (asleep) blame_power_saving(e, finding);
  } else if (asleep || (due && seen.lanes < *due)) {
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

}  // namespace truepeak::core::rules
