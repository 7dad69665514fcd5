#pragma once

// A scatter chart in plain ASCII, as wide as a line.

#include <functional>
#include <string>
#include <vector>

#include "core/records/sweep.hpp"

namespace truepeak::report {

struct ChartMark {
  double at = 0;
  char symbol = ' ';
};

struct Chart {
  std::vector<core::Spot> points;  // at least one, ascending and positive
  std::string x_title;
  std::string y_title;
  std::function<std::string(double)> x_label;
  bool log_x = false;
  bool log_y = false;
  std::function<double(double)> guide;  // if set, a dotted line behind the points
  std::vector<ChartMark> marks;         // under the axis
};

std::string draw(const Chart& chart);

}  // namespace truepeak::report
