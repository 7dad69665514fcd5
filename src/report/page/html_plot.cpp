// The charts that have two axes.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/page/html_parts.hpp"

namespace truepeak::report {
namespace {

// In percent of the plot. What lies closer together is merged, which bounds the size of a page.
constexpr double line_grain = 0.25;
constexpr double readout_grain = 0.8;
constexpr double dot_grain = 1;

constexpr std::size_t series_looks = 8;  // in page.css
constexpr std::size_t marker_rows = 8;
constexpr std::size_t most_markers = 26;
constexpr std::size_t most_dots_on_a_line = 80;

std::string place_of(const PlotPoint& point) {
  return fmt::format(R"(style="--x:{:.2f}%;--y:{:.2f}%{}")", point.x, point.y,
                     point.weight > 0 ? fmt::format(";--size:{:.3f}", std::sqrt(point.weight)) : "");
}

// Of the points that share a column, the lowest and the highest stay, so that no spike is lost.
std::string path_through(std::span<const PlotPoint> points) {
  std::string path;
  for (auto first = points.begin(); first != points.end();) {
    const auto end =
        std::find_if(first, points.end(), [&](const auto& each) { return each.x >= first->x + line_grain; });
    auto [earlier, later] = std::ranges::minmax_element(first, end, {}, &PlotPoint::y);
    if (later < earlier) std::swap(earlier, later);
    const bool anew = path.empty() || first->after_gap;
    path += fmt::format("{}{:.2f} {:.1f}{}", anew ? 'M' : 'L', earlier->x, 100 - earlier->y, anew ? "h0" : "");
    if (later != earlier)
      path += fmt::format("{}{:.2f} {:.1f}", later->after_gap ? 'M' : 'L', later->x, 100 - later->y);
    first = end;
  }
  return path;
}

std::string dots_at(std::span<const PlotPoint> points, std::string_view classes) {
  std::string html;
  std::set<std::pair<long, long>> taken;
  for (const PlotPoint& point : points) {
    if (!taken.emplace(std::lround(point.x / dot_grain), std::lround(point.y / dot_grain)).second) continue;
    html += fmt::format(R"(<i class="{}" {}{}></i>)", classes, place_of(point),
                        point.tip.empty() ? "" : " data-tip=\"" + html_text(point.tip) + "\"");
  }
  return html;
}

// What lies on the plot, and its legend.
struct Drawing {
  std::string marks;
  std::string legend;
};

void shade(Drawing& drawing, std::span<const Band> bands, const Ruler& ruler) {
  std::map<std::string, std::vector<Band>> by_name;
  for (const Band& band : bands) {
    std::vector<Band>& same = by_name[band.name];
    if (same.empty() || ruler.percent(band.from) > ruler.percent(same.back().to) + line_grain) same.push_back(band);
    same.back().to = band.to;
  }
  for (const auto& [name, same] : by_name) {
    const std::string classes = fmt::format("shade {}", core::id_of(same.front().mark));
    drawing.legend += legend_entry(classes, name);
    for (const Band& band : same)
      drawing.marks +=
          fmt::format(R"(<i class="{}" {}></i>)", classes, extent(ruler.percent(band.from), ruler.percent(band.to)));
  }
}

std::string line_image(std::string_view classes, std::string_view path) {
  return fmt::format(R"(<svg class="{}" viewBox="0 0 100 100" preserveAspectRatio="none"><path d="{}"/></svg>)",
                     classes, path);
}

void trace(Drawing& drawing, std::span<const Series> all, const Frame& frame) {
  std::size_t drawn = 0;
  for (const Series& series : all) {
    const std::vector<PlotPoint> points = frame.placed(series);
    if (points.empty()) continue;
    if (series.stroke == Stroke::guide) {
      drawing.marks +=
          line_image("guide", path_through(points)) +
          fmt::format(R"(<span class="guide" {}>{}</span>)", place_of(points.back()), html_text(series.name));
      continue;
    }
    if (series.stroke == Stroke::weights) {
      drawing.marks += dots_at(points, "weight " + look_of(series.cause));
      drawing.legend += cause_entry("weight", series.cause);
      continue;
    }
    const std::string look = fmt::format("s{}", drawn++ % series_looks);
    if (series.stroke == Stroke::dots) {
      drawing.marks += dots_at(points, "dot " + look);
      drawing.legend += legend_entry("dot " + look, series.name);
      continue;
    }
    drawing.marks += line_image(look, path_through(points));
    if (!series.name.empty()) {
      drawing.legend += fmt::format("<span>{}{}</span>", line_image(look, "M0 50H100"), html_text(series.name));
    } else if (points.size() <= most_dots_on_a_line) {
      drawing.marks += dots_at(points, "dot small " + look);
    }
  }
}

// Each answers for the strip of the plot that is nearest to it.
std::string readout_strips(std::span<const Marker> readouts, const Ruler& ruler) {
  std::vector<Marker> kept;
  for (const Marker& readout : readouts) {
    const double at = ruler.percent(readout.at);
    if (kept.empty() || at >= kept.back().at + readout_grain) kept.push_back({at, readout.label});
  }
  std::string html;
  for (std::size_t index = 0; index < kept.size(); ++index) {
    const double from = index == 0 ? 0 : (kept[index - 1].at + kept[index].at) / 2;
    const double to = index + 1 == kept.size() ? 100 : (kept[index].at + kept[index + 1].at) / 2;
    html += fmt::format(R"(<i class="strip" {} data-tip="{}"></i>)", extent(from, to), html_text(kept[index].label));
  }
  return html;
}

// The labels of markers stand above the plot, each in a row of its own.
std::string framed(const Plot& plot, const Frame& frame, const Drawing& drawing) {
  std::string area = grid_lines(frame.x);
  for (const Marker& tick : frame.y.ticks())
    area += fmt::format(R"(<span class="level" style="--y:{:.2f}%">{}</span>)", frame.y.percent(tick.at), tick.label);
  area += drawing.marks;
  const std::size_t rows = std::min(plot.markers.size(), marker_rows);
  for (std::size_t index = 0; index < std::min(plot.markers.size(), most_markers); ++index) {
    area += fmt::format(R"(<span class="marker" style="--x:{:.2f}%;--row:{}"><b>{}</b></span>)",
                        frame.x.percent(plot.markers[index].at), rows - 1 - index % rows,
                        html_text(plot.markers[index].label));
  }
  return figure_of(plot.low ? "plot low" : "plot",
                   fmt::format(R"(<div class="legend"><b>{}</b>{}</div><div class="area" style="--rows:{}">{}</div>{})",
                               html_text(plot.y.title), drawing.legend, rows, area, axis_labels(frame.x, plot.x.title)),
                   plot.caption);
}

}  // namespace

std::string html_of(const Plot& plot) {
  if (std::ranges::all_of(plot.series, [](const Series& each) { return each.points.empty(); })) return {};
  const Frame frame = frame_of(plot);
  Drawing drawing;
  shade(drawing, plot.shaded, frame.x);
  for (const Band& stretch : plot.stretches) {
    const double from = frame.x.percent(stretch.from);
    const double to = frame.x.percent(stretch.to);
    if (to - from < line_grain) continue;
    drawing.marks +=
        fmt::format(R"(<span class="stretch" {}><span>{}</span></span>)", extent(from, to), html_text(stretch.name));
  }
  trace(drawing, plot.series, frame);
  drawing.marks += readout_strips(plot.readouts, frame.x);
  return framed(plot, frame, drawing);
}

std::string html_of(const Histogram& histogram) {
  if (histogram.bins.empty()) return {};
  std::vector<double> xs;
  std::vector<double> ys{4};  // with less, the ticks would be fractions
  for (const Bin& bin : histogram.bins) {
    xs.insert(xs.end(), {bin.from, bin.to});
    ys.push_back(static_cast<double>(bin.count));
  }
  for (const Marker& marker : histogram.markers) xs.push_back(marker.at);
  const Frame frame{Ruler(histogram.axis, xs, true), Ruler({}, ys, true)};
  Drawing drawing;
  if (histogram.shaded) shade(drawing, {&*histogram.shaded, 1}, frame.x);
  for (const Bin& bin : histogram.bins) {
    if (bin.count == 0) continue;
    const double from = frame.x.percent(bin.from);
    drawing.marks += fmt::format(
        R"(<i class="bin" style="--x:{:.2f}%;--w:{:.2f}%;--y:{:.2f}%" data-tip="{:.5g} to {:.5g}: {}"></i>)", from,
        frame.x.percent(bin.to) - from, frame.y.percent(static_cast<double>(bin.count)), bin.from, bin.to, bin.count);
  }
  return framed({.x = histogram.axis, .y = {histogram.counted}, .markers = histogram.markers, .low = true}, frame,
                drawing);
}

}  // namespace truepeak::report
