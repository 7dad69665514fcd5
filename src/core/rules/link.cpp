#include <fmt/core.h>

#include <algorithm>
#include "core/rules/counted_clock.hpp"

namespace truepeak::core::rules {

namespace {

// The lanes that board and slot both have. NVML often gives the board's own width whatever the slot,
// so its word is taken only for servers, which wire their GPU slots in full.
std::optional<int> lanes_due(const Evidence& e) {
  if (e.settings.slot_lanes) return std::min(*e.settings.slot_lanes, e.board.pcie->lanes);
  if (e.board.segment != Segment::data_centre || !e.settings.max_link) return std::nullopt;
  return std::min(e.settings.max_link->lanes, e.board.pcie->lanes);
}

}  // namespace

std::optional<Finding> link(const Evidence& e) {
  if (!is_pcie(e.metric) || !e.board.pcie || !e.conditions.link) return std::nullopt;
  const Link rated = *e.board.pcie;
  const Link seen = *e.conditions.link;
  if (seen == rated || !signalling_rate(seen)) return std::nullopt;

  Finding finding{
      .cause = Cause::link,
      .kept = *signalling_rate(seen) / signalling_rate(rated).value(),
      .evidence = fmt::format("the link was {} under load; the board has {}", to_string(seen), to_string(rated))};
  if (finding.kept >= 1) return finding;
  if (const auto due = lanes_due(e); due && seen.lanes < *due) {
    finding.degraded = true;
    finding.advice = fmt::format("Only {} of {} lanes are up. Reseat the board and check any riser: {}.", seen.lanes,
                                 *due, gain_text(finding.kept));
  } else if (e.board.segment != Segment::laptop) {  // a laptop's link is soldered
    finding.recoverable = 1 - finding.kept;
    finding.advice = fmt::format("In a {} slot (see the mainboard's manual and BIOS), transfers would be {}.",
                                 to_string(rated), gain_text(finding.kept));
  }
  return finding;
}

}  // namespace truepeak::core::rules
