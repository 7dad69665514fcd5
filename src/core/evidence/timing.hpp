#pragma once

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
  double seconds = 0;  // without the launch
};

// The seconds that one run of some work takes, as one cause after another is let in.
struct Timing {
  double arithmetic = 0;        // at the peak for the clock; 0 for a transfer
  double traffic = 0;           // at the rate of the pins or the link
  double roofline = 0;          // the larger of the two, but with L2 for the pins if the data stays there
  std::optional<double> moved;  // with what a workload moves beyond the least
  double ceiling = 0;           // at what healthy boards reach
  double on_this_board = 0;     // at what this one reached in a control experiment, if that is less than healthy
  double tiled = 0;             // in whole tiles and waves
  double reached = 0;           // by the fastest kernel that was tried
  double aligned = 0;           // with the rows where they really start
  double picked = 0;            // with the library's first pick, not its best
  double launched = 0;
  std::optional<double> modelled;  // `launched` by the model, where experiments gave the times from `reached` on
  bool beats_typical = false;      // an experiment was faster than the model's ceiling, and took its place
  bool cached = false;
  std::optional<Tiling> tiling;  // behind `tiled`

  [[nodiscard]] bool memory_bound() const { return arithmetic > 0 && traffic > arithmetic; }
};

}  // namespace truepeak::core
