#include <fmt/core.h>

#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

std::optional<Finding> shared_device(const Evidence& e) {
  // Copy engines are not time-sliced along with the SMs, which are what the probe sees.
  if (is_pcie(e.metric) || !e.takes_turns()) return std::nullopt;

  Finding finding{.cause = Cause::shared_device,
                  .kept = *e.time_share,
                  .evidence = fmt::format("a probe got {:.0f}% of the device's time", 100 * *e.time_share),
                  .recoverable = 1 - *e.time_share};
  if (const int others = e.conditions.other_processes.value_or(0); others > 0) {
    finding.evidence += fmt::format("; {} other {}", others, others == 1 ? "process" : "processes");
  }
  finding.advice = fmt::format("Other work shares this device. Stop it ({} shows it) and run again: {}.",
                               process_viewer(e.board, e.settings), gain_text(finding.kept));
  return finding;
}

}  // namespace truepeak::core::rules
