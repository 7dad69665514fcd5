#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/board.hpp"
#include "core/catalog/device.hpp"
#include "core/evidence/conditions.hpp"
#include "core/evidence/error_counts.hpp"
#include "core/evidence/experiments.hpp"
#include "core/evidence/timing.hpp"
#include "core/evidence/work.hpp"
#include "core/ledger/account.hpp"
#include "core/ledger/policy.hpp"

namespace truepeak::core {

// Below this share of their boost clock, the SMs may not keep the memory or the link busy.
constexpr double sms_are_slow_below = 0.7;
constexpr double highest_laptop_default_limit_w = 115;

// The clock that a healthy board would hold in this work, for evidence that gives none.
struct UsualClock {
  double on_random_data = 0;  // at the default power limit
  double at_this_limit = 0;
  double on_this_data = 0;
  Edges edges;         // of `on_random_data`
  bool burst = false;  // the work is over before the board reaches its power limit
};

// The part of a load in which one thing set the clock.
struct Spell {
  double share = 1;  // of the time under load
  std::optional<double> clock_mhz;
  Conditions conditions;
  bool fleeting = false;  // too short, or too lightly loaded, to say anything of the board
};

// All that the rules may know about a result. The result itself is left out on purpose, so that no
// step can be sized from what it explains.
struct Evidence {
  Board board;
  BoardSettings settings;
  std::string benchmark;  // the one whose healthy range applies
  Metric metric = Metric::fp32;
  // NVML lags by about 300 ms, so its power says nothing about a burst.
  bool sustained = false;
  std::optional<double> clock_mhz;
  bool clock_measured = true;           // otherwise it is the driver's
  bool rated_by_highest_clock = false;  // the board is not known, so its highest clock stands in for its rating
  bool any_work = false;                // a state is judged, so the work may be light or heavy
  bool fully_busy = true;               // a board that has little to do slows down by design
  bool other_work_seen = false;         // by a probe at another time of this run
  Conditions conditions;
  std::vector<Spell> spells;       // in which the clock was not `clock_mhz` or, without that, not the rated one
  std::uint64_t reasons_seen = 0;  // at any time, while `conditions` has those of most of it
  ErrorCounts errors;
  std::optional<double> time_share;
  std::optional<bool> ecc;
  std::optional<double> highest_memory_clock_mhz;  // as this very board reports it

  // Someone else took this result, and the facts above are their word.
  bool reported = false;
  bool may_be_a_burst = false;  // nothing says that the work was repeated for long
  std::optional<double> expected;
  std::optional<double> before;   // what the same code gave earlier, or on a twin
  std::optional<Metric> lacking;  // the format asked for, where the board lacks it and `metric` stands in
  Work work;
  std::optional<Experiments> experiments;
  std::optional<Footprint> footprint;  // of a workload
  bool chosen_problem = false;         // the user's, not the one that the typical figures are for

  // with_timing() works these out.
  std::optional<Timing> timing;
  std::optional<UsualClock> assumed_clock;

  [[nodiscard]] bool sms_are_slow() const {
    return clock_mhz.value_or(board.boost_mhz) < sms_are_slow_below * board.boost_mhz;
  }
  [[nodiscard]] bool on_battery() const { return settings.on_battery.value_or(false); }
  // Some laptops' GPUs have the names of desktop boards. On mains power, only a small power limit tells those from a
  // desktop whose battery is a UPS, or from a card in an enclosure.
  [[nodiscard]] bool in_laptop() const {
    return board.segment == Segment::laptop || on_battery() ||
           (settings.on_battery.has_value() &&
            settings.default_power_limit_w.value_or(0) <= highest_laptop_default_limit_w);
  }
  // The default one, where the one in force is not known.
  [[nodiscard]] std::optional<double> likely_power_limit_w() const {
    return conditions.power_limit_w ? conditions.power_limit_w : settings.default_power_limit_w;
  }
  [[nodiscard]] bool takes_turns() const { return time_share.value_or(1) < policy::shared_below; }
  // A probe is brief, and sees neither copies nor the clients of MPS, so a listed process counts too.
  [[nodiscard]] bool may_be_shared() const {
    return takes_turns() || other_work_seen || conditions.other_processes.value_or(0) > 0;
  }
  [[nodiscard]] bool by_library() const { return in_group(benchmark, "gemm"); }
  [[nodiscard]] bool memory_bound() const { return timing && timing->memory_bound(); }
  [[nodiscard]] bool cached() const { return timing && timing->cached; }
  [[nodiscard]] bool limited_by_memory() const { return (is_memory(metric) || memory_bound()) && !cached(); }
  [[nodiscard]] bool by_experiment() const { return timing && timing->by_other_depths_seconds; }
  [[nodiscard]] Basis basis() const { return reported ? Basis::reported : Basis::measured; }
};

}  // namespace truepeak::core
