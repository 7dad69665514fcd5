#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/layout/ruler.hpp"
#include "report/terminal/parts.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t chart_margin = 9;  // the labels and the axis
constexpr std::size_t chart_columns = line_width - chart_margin - 1;
constexpr std::size_t chart_rows = 19;

std::size_t cell_at(double percent, std::size_t cells) {
  return static_cast<std::size_t>(std::lround(percent / 100 * static_cast<double>(cells - 1)));
}

char symbol_of(Stroke stroke) {
  if (stroke == Stroke::guide) return '.';
  return stroke == Stroke::dots ? 'v' : '*';
}

// From the bottom up. A guide is a line behind the other points.
std::vector<std::string> area_of(const Plot& plot, const Frame& frame) {
  std::vector<std::string> rows(chart_rows, std::string(chart_columns, ' '));
  const auto put = [&](double x, double y, Stroke stroke) {
    char& cell = rows[cell_at(y, chart_rows)][cell_at(x, chart_columns)];
    if (cell == ' ' || stroke != Stroke::guide) cell = symbol_of(stroke);
  };
  for (const Series& series : plot.series) {
    const std::vector<PlotPoint> points = frame.placed(series);
    for (const PlotPoint& point : points) put(point.x, point.y, series.stroke);
    for (std::size_t end = 1; series.stroke == Stroke::guide && end < points.size(); ++end) {
      for (std::size_t step = 0; step < chart_columns; ++step) {
        const double share = static_cast<double>(step) / chart_columns;
        put(std::lerp(points[end - 1].x, points[end].x, share), std::lerp(points[end - 1].y, points[end].y, share),
            Stroke::guide);
      }
    }
  }
  return rows;
}

std::string horizontal_axis(const Ruler& ruler) {
  std::string axis = std::string(chart_margin, ' ') + std::string(chart_columns, '-');
  std::string labels;
  for (const auto& [at, label] : ruler.ticks()) {
    const std::size_t column = chart_margin + cell_at(ruler.percent(at), chart_columns);
    axis[column] = '+';
    const std::size_t start = std::min(column - label.size() / 2, line_width - label.size());
    if (labels.empty() || start > labels.size()) labels.append(start - labels.size(), ' ').append(label);
  }
  return axis + "\n" + labels + "\n";
}

// A letter that would cover another goes on a further line.
std::string marker_lines(std::span<const Marker> markers, const Ruler& ruler) {
  std::vector<std::string> lines;
  for (const Marker& marker : markers) {
    const std::size_t column = chart_margin + cell_at(ruler.percent(marker.at), chart_columns);
    auto line = std::ranges::find_if(lines, [&](const std::string& each) { return each[column] == ' '; });
    if (line == lines.end()) line = lines.emplace(line, line_width, ' ');
    (*line)[column] = marker.label.front();
  }
  std::string text;
  for (const std::string& line : lines) text += without_trailing_spaces(line) + "\n";
  return text;
}

}  // namespace

std::string draw(const Plot& plot) {
  const Frame frame = frame_of(plot);
  const std::vector<std::string> rows = area_of(plot, frame);
  std::vector<std::string> labels(chart_rows);
  for (const Marker& tick : frame.y.ticks()) labels[cell_at(frame.y.percent(tick.at), chart_rows)] = tick.label;
  std::string text = fmt::format("{:>{}}\n", plot.y.title, chart_margin - 1);
  for (std::size_t row = chart_rows; row-- > 0;) {
    const char axis = labels[row].empty() ? '|' : '+';
    text += without_trailing_spaces(fmt::format("{:>{}} {}{}", labels[row], chart_margin - 2, axis, rows[row])) + "\n";
  }
  std::vector<std::string> key{"* measured"};
  for (const Series& series : plot.series) {
    if (!series.name.empty()) key.push_back(series.stroke == Stroke::dots ? "v a drop in speed" : ". " + series.name);
  }
  key.erase(std::unique(key.begin(), key.end()), key.end());
  const std::string indent(chart_margin, ' ');
  return text + horizontal_axis(frame.x) + marker_lines(plot.markers, frame.x) +
         wrap(indent, plot.x.title, chart_margin) +
         (key.size() > 1 ? wrap(indent, fmt::format("({})", fmt::join(key, ", ")), chart_margin) : "");
}

}  // namespace truepeak::report
