#include "report/terminal/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/layout/text.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t chart_margin = 9;  // the labels and the axis
constexpr std::size_t chart_columns = line_width - chart_margin - 1;

// Maps values to the cells along one side.
struct Ruler {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::size_t cells = 1;
  std::vector<double> ticks;

  [[nodiscard]] std::size_t cell(double value) const {
    const double share = logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(cells - 1)));
  }
};

// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

Ruler upright_ruler(double least, double most, bool logarithmic) {
  constexpr std::size_t rows = 18;
  const double step = logarithmic ? 0 : round_step(most / 6);
  Ruler ruler{.logarithmic = logarithmic};
  if (logarithmic) {
    ruler.ticks = {round_step(least / 2.5)};
    while (ruler.ticks.size() < 2 || ruler.ticks.back() < most)
      ruler.ticks.push_back(round_step(1.5 * ruler.ticks.back()));
  } else {
    ruler.ticks = {0};
    while (ruler.ticks.back() < most) ruler.ticks.push_back(step * static_cast<double>(ruler.ticks.size()));
  }
  ruler.low = ruler.ticks.front();
  ruler.high = ruler.ticks.back();
  const std::size_t gaps = ruler.ticks.size() - 1;
  ruler.cells = (logarithmic ? rows : rows / gaps * gaps) + 1;
  return ruler;
}

// Its ticks are powers of two, or multiples of one.
Ruler level_ruler(double first, double last, bool logarithmic) {
  Ruler ruler{first, last > first ? last : 2 * first, logarithmic, chart_columns};
  const auto scaled = [&](double value) { return logarithmic ? std::log2(value) : value; };
  const double span = scaled(ruler.high) - scaled(ruler.low);
  const double step = logarithmic ? std::ceil(span / 7) : std::max(1.0, std::exp2(std::ceil(std::log2(span / 8))));
  const double start = logarithmic ? std::ceil(scaled(first)) : std::ceil(first / step) * step;
  for (int count = 0; start + count * step <= scaled(ruler.high); ++count)
    ruler.ticks.push_back(logarithmic ? std::exp2(start + count * step) : start + count * step);
  if (ruler.ticks.size() < 2) ruler.ticks = {first, last};
  return ruler;
}

std::string level_labels(const Chart& chart, const Ruler& ruler) {
  std::string line;
  for (const double tick : ruler.ticks) {
    const std::string label = chart.x_label(tick);
    const std::size_t start = std::min(chart_margin + ruler.cell(tick) - label.size() / 2, line_width - label.size());
    if (line.empty() || start > line.size()) line.append(start - line.size(), ' ').append(label);
  }
  return line + "\n";
}

// A capital that would cover another goes on a further line; a small letter is left out.
std::string mark_lines(const Chart& chart, const Ruler& ruler) {
  std::vector<std::string> lines;
  for (const ChartMark& mark : chart.marks) {
    const std::size_t column = chart_margin + ruler.cell(mark.at);
    auto line = std::ranges::find_if(
        lines, [&](const std::string& each) { return each[column] == ' ' || std::islower(mark.symbol) != 0; });
    if (line == lines.end()) line = lines.emplace(line, line_width, ' ');
    if ((*line)[column] == ' ') (*line)[column] = mark.symbol;
  }
  std::string text;
  for (const std::string& line : lines) text += without_trailing_spaces(line) + "\n";
  return text;
}

}  // namespace

std::string draw(const Chart& chart) {
  const auto [least, most] = std::ranges::minmax(chart.points, {}, &core::Spot::value);
  const Ruler across = level_ruler(chart.points.front().at, chart.points.back().at, chart.log_x);
  const Ruler up =
      upright_ruler(least.value, std::max(most.value, chart.guide ? chart.guide(across.high) : 0), chart.log_y);

  std::vector<std::string> rows(up.cells, std::string(across.cells, ' '));
  for (std::size_t column = 0; chart.guide && column < across.cells; ++column) {
    const double share = static_cast<double>(column) / static_cast<double>(across.cells - 1);
    const double at = chart.log_x ? across.low * std::pow(across.high / across.low, share)
                                  : std::lerp(across.low, across.high, share);
    rows[up.cell(chart.guide(at))][column] = '.';
  }
  for (const core::Spot& point : chart.points) rows[up.cell(point.value)][across.cell(point.at)] = '*';

  std::vector<std::string> labels(up.cells);
  for (const double tick : up.ticks) labels[up.cell(tick)] = fmt::format("{:g}", tick);
  std::string text = fmt::format("{:>{}}\n", chart.y_title, chart_margin - 1);
  for (std::size_t row = up.cells; row-- > 0;) {
    const char axis = labels[row].empty() ? '|' : '+';
    text += without_trailing_spaces(fmt::format("{:>{}} {}{}", labels[row], chart_margin - 2, axis, rows[row])) + "\n";
  }
  std::string axis(across.cells, '-');
  for (const double tick : across.ticks) axis[across.cell(tick)] = '+';
  text += fmt::format("{:{}}{}\n", "", chart_margin, axis) + level_labels(chart, across) + mark_lines(chart, across);
  return text + without_trailing_spaces(fmt::format("{:{}}{:^{}}", "", chart_margin, chart.x_title, across.cells)) +
         "\n";
}

}  // namespace truepeak::report
