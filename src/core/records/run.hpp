#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog/device.hpp"
#include "core/evidence/error_counts.hpp"
#include "core/records/result.hpp"
#include "core/records/sweep.hpp"
#include "core/records/watched.hpp"

namespace truepeak::core {

struct DeviceRun {
  Device device;
  std::vector<std::string> notes;
  std::optional<Health> health;
  std::optional<std::string> error;  // why the device could not be used at all
  bool cut_short = false;            // before all that was asked for had run
  double seconds = 0;
  std::vector<Result> results;
  std::optional<WatchedGpu> watched;  // the one result of `watch`
  std::optional<Sweep> sweep;         // whose points the results are
};

struct Host {
  std::string name;
  std::string system;
};

using Libraries = std::map<std::string, std::string>;  // name to version

// The command that made a run.
enum class RunKind { run, gemm, watch, sweep };

constexpr auto ids_of(RunKind /*tag*/) { return std::to_array<std::string_view>({"run", "gemm", "watch", "sweep"}); }

struct Run {
  RunKind kind = RunKind::run;
  std::string id;
  std::string time;  // ISO 8601, UTC
  bool complete = true;
  bool together = false;  // the GPUs were loaded at the same time
  Host host;
  Libraries libraries;
  std::vector<std::string> notes;
  std::vector<DeviceRun> devices;
  // Of `watch`.
  std::optional<WatchedCommand> command;
  std::optional<Straggler> straggler;
};

// Of a run that is not complete, marks the devices on which it may have stopped.
void mark_device_cut_short(Run& run);

}  // namespace truepeak::core
