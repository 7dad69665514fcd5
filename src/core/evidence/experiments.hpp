#pragma once

// Other multiplies, run to size the steps of one: each differs from it in one thing.

#include <optional>

#include "core/base/shape.hpp"
#include "core/catalog/board.hpp"
#include "core/evidence/timing.hpp"
#include "core/evidence/window.hpp"
#include "core/evidence/work.hpp"

namespace truepeak::core {

// How the library's kernel divides the output.
struct KernelTile {
  int rows = 0;
  int columns = 0;
  int splits = 1;
  // From Hopper on, blocks run in clusters, which take so many neighbouring tiles down and across at once.
  int cluster_rows = 1;
  int cluster_columns = 1;
};

struct Trial {
  Shape shape;
  double seconds = 0;  // of one call
  std::optional<double> clock_mhz;
  std::optional<KernelTile> tile;
  std::optional<double> time_share;  // from a probe of its own, where it was not run beside the multiply
};

struct Experiments {
  // The same kernel and output at two other depths. The line through them gives its time at any k.
  std::optional<Trial> shallow;
  std::optional<Trial> deep;
  std::optional<Trial> best;    // the fastest of the library's other proposals, if it is clearly faster
  std::optional<Trial> padded;  // with its rows padded to whole cache lines
  std::optional<Trial> fuller;  // with more tiles in the same waves
  std::optional<Trial> eager;   // launched call by call, not in a graph; for advice alone
  std::optional<Trial> cold;    // on copies of the operands in turn, so that they come from memory and not from L2
  std::optional<Trial> whole;   // in a sweep: the same kernel, with the output grown to fill the tiles at its edges
  // These two are run once for all the multiplies of a format.
  std::optional<Trial> control;  // large and in whole waves: whether the board reaches what healthy ones do
  std::optional<Trial> minimal;  // one tile and one step of k: what a call costs

  std::optional<KernelTile> tile;            // of the measured multiply itself
  std::optional<int> other_proposals_timed;  // in the search for `best`
};

// A shape with more work than this many times another's is no substitute for it.
constexpr double most_work_of_a_substitute = 2.1;

// As a result's details, which is how they are saved.
Details details_of(const Experiments& experiments);
std::optional<Experiments> experiments_in(const Details& details);

// Per clock cycle, of a trial with a clock and no batch.
double share_of_peak(const Trial& trial, const Board& board, Metric metric);

Tiling tiling_of(const KernelTile& tile, Shape shape, std::uint64_t batch);

// With m and n rounded up.
Shape in_whole_tiles(Shape shape, const KernelTile& tile);

// The area of whole tiles over that of the output.
double overhang_of(const Tiling& tiling, Shape shape);

// The room in whole waves of whole tiles over the area of the output.
double places_of(const Tiling& tiling, Shape shape, int sms);

// The largest shape, with the same k, whose tiles take no more waves, and which is still a substitute. That may be the
// shape itself.
Shape filled_shape(Shape shape, const Tiling& tiling, int sms);

// With rows of whole cache lines.
Shape padded_shape(const Work& work, Metric metric);

}  // namespace truepeak::core
