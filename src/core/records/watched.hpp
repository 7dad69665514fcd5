#pragma once

// The evidence of `watch`, and what the rules make of it.

#include <optional>
#include <string>
#include <vector>

#include "core/evidence/pasted.hpp"
#include "core/evidence/timeline.hpp"
#include "core/ledger/ledger.hpp"
#include "core/records/run.hpp"

namespace truepeak::core {

enum class Bottleneck {
  idle,
  unused,
  graphics,
  shared,
  throttled,
  host,
  launches,
  transfers,
  communication,
  small_kernels,
  slow_multiplies,
  tensor,
  fp32,
  fp64,
  memory,
  mixed,
  busy,
};

constexpr auto ids_of(Bottleneck /*tag*/) {
  return std::to_array<std::string_view>({"idle", "unused", "graphics", "shared", "throttled", "host", "launches",
                                          "transfers", "communication", "small-kernels", "slow-multiplies", "tensor",
                                          "fp32", "fp64", "memory", "mixed", "busy"});
}

// One of NVML's reasons for a lower clock, while the GPU worked.
struct Throttling {
  Signal reason = Signal::power_cap;
  double seconds = 0;
  double speed_lost = 0;  // of all the work that the clock paces, against the rated clock
};

struct Diagnosis {
  Bottleneck bottleneck = Bottleneck::idle;
  std::string summary;
  Interval working;               // the working part of the timeline, merged
  std::optional<Signal> busiest;  // the unit whose full activity the ledger starts from, where that is known
  std::vector<Throttling> throttling;
  Ledger ledger{.unit = Unit::share};
};

// One with an `error` has no timeline.
struct WatchedGpu : DeviceUse {
  std::vector<Interval> timeline;
  std::optional<double> busy_before;  // with processes that were there before the command
  Diagnosis diagnosis;
};

// All the calls of one multiply, as the model times them.
struct MultiplyCost {
  LoggedMultiply multiply;
  double seconds = 0;
  double lost_seconds = 0;
  std::optional<Cause> cause;  // of most of the loss
};

struct WatchedCommand {
  std::vector<std::string> words;
  int status = 0;                                       // as a shell shows it
  std::optional<std::vector<MultiplyCost>> multiplies;  // if they were collected; the greatest loss first
  bool shortened = false;                               // `words` lack some of what was typed
};

// The GPU that its peers wait for.
struct Straggler {
  int ordinal = 0;
  std::string evidence;
};

struct WatchRun : RunInfo {
  static constexpr RunKind kind = RunKind::watch;
  std::vector<WatchedGpu> devices;
  std::optional<WatchedCommand> command;  // none if the GPUs were watched for a given time
  std::optional<Straggler> straggler;
};

}  // namespace truepeak::core
