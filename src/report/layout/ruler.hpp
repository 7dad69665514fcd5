#pragma once

#include <vector>

#include "report/layout/charts.hpp"

namespace truepeak::report {

// Maps an axis's values to places on a chart, and chooses round ticks, few enough for a phone.
class Ruler {
 public:
  // With `margin`, the data keeps clear of the ends, unless that end is zero.
  Ruler(const ChartAxis& axis, std::vector<double> values, bool margin);

  // Whether the value has a place: it is finite, and positive on a logarithmic axis.
  [[nodiscard]] bool holds(double value) const;
  // From 0 to 100.
  [[nodiscard]] double percent(double value) const;
  [[nodiscard]] std::vector<Marker> ticks() const;

 private:
  [[nodiscard]] bool is_logarithmic() const { return spacing_ == Spacing::logarithmic || spacing_ == Spacing::bytes; }
  [[nodiscard]] double stretched(double value) const;
  [[nodiscard]] std::vector<double> tick_values() const;

  Spacing spacing_;
  double low_ = 0;  // stretched
  double high_ = 1;
};

struct Frame {
  Ruler x;
  Ruler y;

  // In percent from the bottom left.
  [[nodiscard]] std::vector<PlotPoint> placed(const Series& series) const;
};

Frame frame_of(const Plot& plot);

}  // namespace truepeak::report
