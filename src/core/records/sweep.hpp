#pragma once

// One benchmark over one axis: what its points do not say themselves, and what was found in them.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ledger/ledger.hpp"
#include "core/records/run.hpp"

namespace truepeak::core {

enum class Axis { size, block, intensity };

constexpr auto ids_of(Axis /*tag*/) { return std::to_array<std::string_view>({"size", "block", "intensity"}); }

// A `rise` is of a time. At a `knee` the rate stops being held back. A `sawtooth` is many falls with one cause.
enum class CliffKind { fall, rise, knee, sawtooth };

constexpr auto ids_of(CliffKind /*tag*/) {
  return std::to_array<std::string_view>({"fall", "rise", "knee", "sawtooth"});
}

// Finer than the ledger's causes.
enum class Mechanism {
  leaves_cache,
  fixed_cost,
  outgrows_chip,
  another_pass,
  new_wave,
  overhang,
  narrow_rows,
  split_lines,
  other_kernel,
  few_threads,
  partial_warp,
  partial_sectors,
  ridge,
  shared_device,
  unknown,
};

constexpr auto ids_of(Mechanism /*tag*/) {
  return std::to_array<std::string_view>({"leaves-cache", "fixed-cost", "outgrows-chip", "another-pass", "new-wave",
                                          "overhang", "narrow-rows", "split-lines", "other-kernel", "few-threads",
                                          "partial-warp", "partial-sectors", "ridge", "shared-device", "unknown"});
}

// A place on the axis, and the result there.
struct Spot {
  double at = 0;
  double value = 0;
};

struct Cliff {
  CliffKind kind = CliffKind::fall;
  double position = 0;  // where half of the change has happened; of a sawtooth, at its deepest tooth
  Spot before;
  Spot after;
  Mechanism mechanism = Mechanism::unknown;
  std::optional<Cause> cause;  // where the ledger has a word for it
  std::string title = "cause unknown";
  std::string evidence;
  std::vector<double> teeth;  // the positions of a sawtooth
};

// All of one level that the work can use, by the word of the driver or the operating system.
struct Cache {
  std::string name;
  std::uint64_t bytes = 0;
};

struct SweptRoof {
  double bandwidth = 0;
  double arithmetic = 0;

  [[nodiscard]] double ridge() const { return arithmetic / bandwidth; }
};

struct Sweep {
  Axis axis = Axis::size;
  std::string parameter;       // the key of the swept value in each result's params
  std::vector<double> values;  // one for each result, ascending
  std::vector<Cache> caches;
  std::optional<double> floor_seconds;  // of one call with next to no work, run like the others
  // explain_sweep() sets the rest.
  std::vector<Cliff> cliffs;
  std::optional<SweptRoof> measured_roof;
  std::optional<SweptRoof> rated_roof;
};

// Its results are the sweep's points.
struct SweptDevice : DeviceRun {
  std::optional<Sweep> sweep;  // none if the device was unusable, or the sweep is of a later version
};

struct SweepRun : RunInfo {
  static constexpr RunKind kind = RunKind::sweep;
  std::vector<SweptDevice> devices;
};

}  // namespace truepeak::core
