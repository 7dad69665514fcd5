#pragma once

// What every command that uses a device records, and the records of `run` and `gemm`.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog/device.hpp"
#include "core/evidence/error_counts.hpp"
#include "core/records/result.hpp"

namespace truepeak::core {

struct DeviceUse {
  Device device;
  std::vector<std::string> notes;
  std::optional<Health> health;
  std::optional<std::string> error;  // why the device could not be used at all
  bool cut_short = false;            // before all that was asked for had run
  double seconds = 0;
};

// A device that ran benchmarks.
struct DeviceRun : DeviceUse {
  std::vector<Result> results;
};

struct Host {
  std::string name;
  std::string system;
};

using Libraries = std::map<std::string, std::string>;  // name to version

struct RunInfo {
  std::string id;
  std::string time;  // ISO 8601, UTC
  bool complete = true;
  Host host;
  Libraries libraries;
  std::vector<std::string> notes;
};

// The command that made a record.
enum class RunKind { run, gemm, watch, sweep };

constexpr auto ids_of(RunKind /*tag*/) { return std::to_array<std::string_view>({"run", "gemm", "watch", "sweep"}); }

struct BenchmarkRun : RunInfo {
  static constexpr RunKind kind = RunKind::run;
  std::vector<DeviceRun> devices;
  bool together = false;  // the GPUs were loaded at the same time
};

struct GemmRun : RunInfo {
  static constexpr RunKind kind = RunKind::gemm;
  std::vector<DeviceRun> devices;
};

}  // namespace truepeak::core
