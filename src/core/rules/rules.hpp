#pragma once

// A rule is a pure function from evidence to one sized cause. Without evidence it claims nothing, and
// that part of the gap stays unexplained.

#include <optional>
#include <string>

#include "core/evidence.hpp"
#include "core/ledger.hpp"

namespace truepeak::core::rules {

struct Finding {
  Cause cause = Cause::unexplained;
  double kept = 1;  // the rate after this step over the rate before it
  Basis basis = Basis::measured;
  std::string evidence;
  double recoverable = 0;     // the share of the rate that this costs and that the user can win back
  bool degraded = false;      // healthy hardware does not do this
  bool inconclusive = false;  // it may be either, and this evidence cannot tell
  std::string advice;
};

using Rule = std::optional<Finding> (*)(const Evidence&);

// Why the counted clock differs from the rated one. These are alternatives: the first that holds
// takes the whole difference.
std::optional<Finding> hardware_slowdown(const Evidence& e);
std::optional<Finding> thermal(const Evidence& e);
std::optional<Finding> power_cap(const Evidence& e);
std::optional<Finding> clock_setting(const Evidence& e);
std::optional<Finding> clock(const Evidence& e);

std::optional<Finding> memory_clock(const Evidence& e);
std::optional<Finding> ecc(const Evidence& e);
std::optional<Finding> link(const Evidence& e);
std::optional<Finding> shared_device(const Evidence& e);
std::optional<Finding> practical_ceiling(const Evidence& e);

}  // namespace truepeak::core::rules
