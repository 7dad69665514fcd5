// The charts that are made of rows.

#include <fmt/core.h>

#include <algorithm>

#include "report/page/html_parts.hpp"
#include "report/page/writing.hpp"

namespace truepeak::report {
namespace {

constexpr std::size_t most_bars = 64;

// `label`, `track` and `figure` are HTML.
std::string bar_row(std::string_view label, std::string_view track, std::string_view tip, std::string_view figure,
                    std::string_view remark = "") {
  return fmt::format(
      "<div class=\"row\"><div class=\"label\">{}</div><div class=\"track\" data-tip=\"{}\">{}</div>"
      "<div class=\"figure\">{}</div>{}</div>\n",
      label, html_text(tip), track, figure,
      remark.empty() ? "" : fmt::format(R"(<div class="remark">{}</div>)", remark));
}

std::string bar(std::string_view classes, const Ruler& ruler, double from, double to) {
  return fmt::format(R"(<i class="bar {}" {}></i>)", classes, extent(ruler.percent(from), ruler.percent(to)));
}

std::string axis_row(const Ruler& ruler, std::string_view title) {
  return fmt::format(R"(<div class="row">{}</div>)", axis_labels(ruler, title));
}

std::string step_row(const core::Step& step, const Ruler& ruler, const Waterfall& waterfall) {
  const core::Scale scale = waterfall.scale;
  const bool rest = step.cause == core::Cause::unexplained;
  std::string kind = rest ? "rest" : step.to < step.from ? "loss" : "gain";
  if (waterfall.adds_time && step.to > step.from) {
    kind = look_of(step.cause);
  } else if (waterfall.adds_time && !rest) {
    kind = "gain";
  }
  const double from = step.from / scale.factor;
  const double to = step.to / scale.factor;
  return bar_row(
      id_of(step.cause), bar("kept", ruler, 0, std::min(from, to)) + bar(kind, ruler, from, to),
      fmt::format("from {} to {}", core::format_number(from), core::format_in(scale, step.to)),
      fmt::format("<b>{}</b><span>{}</span>", change_in(waterfall, step), level_in(waterfall, step.to)),
      rest ? "" : fmt::format(R"({} <span class="basis">{}</span>)", html_text(step.evidence), id_of(step.basis)));
}

}  // namespace

std::string html_of(const Waterfall& waterfall) {
  const core::Scale scale = waterfall.scale;
  std::vector<double> levels{waterfall.steps.front().from / scale.factor};
  for (const core::Step& step : waterfall.steps) levels.push_back(step.to / scale.factor);
  const Ruler ruler({}, levels, false);
  const auto total = [&](const std::string& name, std::string_view classes, double level) {
    const std::string text = fmt::format("{} {}", level_in(waterfall, level * scale.factor), scale.name);
    return bar_row("<b>" + html_text(name) + "</b>", bar(classes, ruler, 0, level), text, "<b>" + text + "</b>");
  };
  std::string rows = total(waterfall.start, waterfall.adds_time ? look_of(std::nullopt) : "start", levels.front());
  for (const core::Step& step : waterfall.steps) rows += step_row(step, ruler, waterfall);
  rows += total(waterfall.end, waterfall.adds_time ? "whole" : "main", levels.back());
  return figure_of("rows waterfall", rows + axis_row(ruler, scale.name), "");
}

std::string html_of(const Bars& bars) {
  if (bars.rows.empty()) return {};
  const auto rows = std::span(bars.rows).first(std::min(most_bars, bars.rows.size()));
  const double origin = bars.axis.spacing == Spacing::logarithmic ? 1 : 0;
  std::vector<double> values{origin, bars.reference ? bars.reference->at : origin};
  for (const BarRow& row : rows) {
    for (const std::optional<double>& value : row.values) values.push_back(value.value_or(origin));
  }
  const Ruler ruler(bars.axis, values, false);
  const auto look = [](std::size_t index, std::size_t count) { return index + 1 == count ? "main" : "second"; };

  std::string legend;
  std::string backdrop = grid_lines(ruler);
  if (bars.reference) {
    legend += legend_entry("reference", bars.reference->label);
    backdrop += fmt::format(R"(<i class="reference" style="--x:{:.2f}%"></i>)", ruler.percent(bars.reference->at));
  }
  for (std::size_t index = 0; index < bars.series.size(); ++index) {
    if (!bars.series[index].empty()) legend += legend_entry(look(index, bars.series.size()), bars.series[index]);
  }
  std::string html = fmt::format(R"(<div class="legend">{}</div>)", legend);
  for (const BarRow& row : rows) {
    std::string track = backdrop;
    for (std::size_t index = 0; index < row.values.size(); ++index)
      if (const auto value = row.values[index]) track += bar(look(index, row.values.size()), ruler, origin, *value);
    html +=
        bar_row(html_text(row.label), track, row.tip.empty() ? row.text : row.tip, html_of(Cell(row.text, row.mark)));
  }
  const std::size_t others = bars.rows.size() - rows.size();
  return figure_of("rows bars", html + axis_row(ruler, bars.axis.title),
                   bars.caption + (others > 0 ? " " + left_out(others, "row") : ""));
}

}  // namespace truepeak::report
