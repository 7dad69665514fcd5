#pragma once

// Finds the turns of a curve, and knows nothing of their causes.

#include <optional>
#include <span>
#include <vector>

namespace truepeak::core {

struct CurvePoint {
  double at = 0;
  double speed = 0;  // more is better
  std::optional<double> clock_mhz;
  double scatter = 0;  // how far the middle sample lies from its nearest neighbour, as a share
};

using Curve = std::span<const CurvePoint>;

// By index.
struct Fall {
  std::size_t before = 0;
  std::size_t after = 0;
};

// The logarithm of the speed lost, in time or in cycles, whichever is less: a change of clock moves only one of the
// two.
double loss_between(const CurvePoint& before, const CurvePoint& after);

// Whether the loss is at least `least`, and well beyond the scatter of these points and of the whole curve.
bool is_clear_fall(Curve curve, Fall fall, double least);

// Where the curve goes down, over any number of points, and stays down. One stray point is no fall.
std::vector<Fall> lasting_falls(Curve curve, double least);

// Where the `width` points after are lower than the `width` before, which hides any ripple of that period.
std::vector<Fall> level_falls(Curve curve, std::size_t width, double least);

// Each speed replaced by the median of it and its neighbours.
std::vector<CurvePoint> without_strays(Curve curve);

// Where the curve passes this speed between two neighbours, interpolated on logarithmic axes.
double crossing_of(const CurvePoint& left, const CurvePoint& right, double speed);

}  // namespace truepeak::core
