#pragma once

#include <cmath>
#include <optional>

namespace truepeak::core {

// The bytes that rows start at multiples of, up to a cache line.
struct Alignment {
  static constexpr int whole_line = 128;
  static constexpr int widest_load = 16;

  int input = whole_line;
  int output = whole_line;
};

struct Tiling {
  int rows = 0;
  int columns = 0;
  int splits = 1;  // of k, summed up by a second kernel
  double tiles = 0;
  double seconds = 0;      // without the launch
  double empty_tiles = 0;  // beyond the output's edges: they fill up a cluster, and take an SM's turn like any other

  [[nodiscard]] double whole_waves(int sms) const { return std::ceil((tiles + empty_tiles) / sms); }
};

// The seconds that one run of some work takes, as one cause after another is let in.
struct Timing {
  double arithmetic_seconds = 0;  // at the peak for the clock; 0 for a transfer
  double traffic_seconds = 0;     // at the peak bandwidth of the memory or the link
  double roofline_seconds = 0;    // the larger of the two, but at L2's bandwidth if the data stays there
  std::optional<double> with_extra_traffic_seconds;  // which a workload moves beyond the least
  double ceiling_seconds = 0;                        // at what healthy boards reach
  double this_board_seconds = 0;                     // at what it reached in a control experiment, if that is less
  double whole_waves_seconds = 0;                    // of whole tiles
  double best_kernel_seconds = 0;                    // with what this layout, or the size of these tiles, costs
  double with_misalignment_seconds = 0;              // with the rows where they really start
  double default_kernel_seconds = 0;                 // with the library's first pick, or with a workload's serial steps
  double total_seconds = 0;                          // with the launch
  double streaming_seconds = 0;                      // to move the data once, at the rate of healthy boards
  // Of a call, going by the same kernel at other depths. It stands in for the result where a trial needs something to
  // be compared with, and it sets the healthy range. A step that led to it would take up any loss, so there is none.
  std::optional<double> by_other_depths_seconds;
  bool real_tiles = false;  // `tiling` is that of the kernel that ran
  bool cached = false;
  std::optional<Tiling> tiling;  // behind `whole_waves_seconds`

  [[nodiscard]] double call_seconds() const { return by_other_depths_seconds.value_or(total_seconds); }
  [[nodiscard]] double launch_seconds() const { return total_seconds - default_kernel_seconds; }
  [[nodiscard]] bool memory_bound() const { return arithmetic_seconds > 0 && traffic_seconds > arithmetic_seconds; }
};

}  // namespace truepeak::core
