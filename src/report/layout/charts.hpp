#pragma once

// Charts, as data. They may hold any number of points: the writer thins them.

#include <optional>
#include <string>
#include <vector>

#include "core/ledger/ledger.hpp"
#include "report/layout/table.hpp"

namespace truepeak::report {

// A `linear` axis includes zero, and a `fitted` one only the data. `bytes` is logarithmic, in KiB and MiB.
enum class Spacing { linear, fitted, logarithmic, bytes };

struct ChartAxis {
  std::string title;  // with the unit
  Spacing spacing = Spacing::linear;
  std::optional<double> reaches;  // even where the data does not
};

// A labelled line across the chart.
struct Marker {
  double at = 0;
  std::string label;
};

// A stretch of the horizontal axis.
struct Band {
  double from = 0;
  double to = 0;
  std::string name;
  Mark mark = Mark::warning;
};

struct BarRow {
  std::string label;
  std::vector<std::optional<double>> values;  // one for each series
  std::string text;                           // beside the bars
  std::string tip;                            // on hover
  Mark mark = Mark::none;
};

// Horizontal bars, which start from 0, or from 1 on a logarithmic axis.
struct Bars {
  ChartAxis axis;
  std::vector<std::string> series;  // one or two; the last is the main one. A single series needs no name.
  std::vector<BarRow> rows;
  std::optional<Marker> reference;
  std::string caption;
};

struct Bin {
  double from = 0;
  double to = 0;
  std::size_t count = 0;
};

struct Histogram {
  ChartAxis axis{.spacing = Spacing::fitted};
  std::string counted;  // as in "GPUs"
  std::vector<Bin> bins;
  std::vector<Marker> markers;
  std::optional<Band> shaded;  // one end may be infinite
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  std::string tip;         // of a dot
  bool after_gap = false;  // no line leads to it
  double weight = 0;       // from 0 to 1
};

// A `guide` is a limit, not a measurement, and has its name at its right end. `weights` are dots whose area shows
// their weight, in the colour of their series' cause.
enum class Stroke { line, dots, weights, guide };

struct Series {
  std::string name;  // the only line of a plot needs none, and then shows its points if they are few
  Stroke stroke = Stroke::line;
  std::vector<PlotPoint> points;  // of a line, from left to right
  std::optional<core::Cause> cause;
};

struct Plot {
  ChartAxis x;
  ChartAxis y;
  std::vector<Series> series;
  std::vector<Band> shaded;     // from left to right
  std::vector<Band> stretches;  // ruled off, and named where there is room
  std::vector<Marker> markers;
  std::vector<Marker> readouts;  // what hovering shows at each place, from left to right
  bool low = false;              // one of a stack
  std::string caption;
};

// The steps of a ledger. There is at least one.
struct Waterfall {
  std::string start;
  std::vector<core::Step> steps;
  std::string end;
  core::Scale scale;
  bool adds_time = false;  // its steps are sums and not factors, and each has the colour of its cause
};

struct Span {
  double from = 0;
  double to = 0;
  std::optional<core::Cause> cause;  // nothing for work that runs as it should
  std::string tip;
};

struct Lane {
  std::string name;
  std::vector<Span> spans;
};

// What happens side by side, in the colours of its causes.
struct Timeline {
  ChartAxis axis;
  std::vector<Lane> lanes;
  std::string caption;
};

}  // namespace truepeak::report
