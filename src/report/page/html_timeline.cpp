// The chart that has a lane for each queue of work.

#include <fmt/core.h>

#include <map>
#include <set>

#include "report/page/html_parts.hpp"

namespace truepeak::report {
namespace {

// In percent of the lane. Nobody could point at a narrower span.
constexpr double narrowest_with_a_tip = 0.25;

// A picture shades a pixel by how much of it is covered, where a box would fill it however short the span is.
std::string lane_track(const Lane& lane, const Ruler& ruler) {
  std::map<std::optional<core::Cause>, std::string> paths;
  std::string tips;
  for (const Span& span : lane.spans) {
    const double from = ruler.percent(span.from);
    const double to = ruler.percent(span.to);
    paths[span.cause] += fmt::format("M{0:.3f} 0H{1:.3f}V1H{0:.3f}", from, to);
    if (to - from >= narrowest_with_a_tip)
      tips += fmt::format(R"(<i class="strip" {} data-tip="{}"></i>)", extent(from, to), html_text(span.tip));
  }
  std::string picture;
  for (const auto& [cause, path] : paths) picture += fmt::format(R"(<path class="{}" d="{}"/>)", look_of(cause), path);
  return fmt::format(R"(<div class="track"><svg viewBox="0 0 100 1" preserveAspectRatio="none">{}</svg>{}</div>)",
                     picture, tips);
}

}  // namespace

std::string html_of(const Timeline& timeline) {
  std::vector<double> ends;
  std::set<std::optional<core::Cause>> shown;
  for (const Lane& lane : timeline.lanes) {
    for (const Span& span : lane.spans) {
      ends.push_back(span.to);
      shown.insert(span.cause);
    }
  }
  if (ends.empty()) return {};
  const Ruler ruler(timeline.axis, ends, false);
  std::string legend;
  for (const std::optional<core::Cause> cause : shown) legend += cause_entry("", cause);
  std::string html = fmt::format(R"(<div class="legend">{}</div>)", legend);
  for (const Lane& lane : timeline.lanes) {
    html += fmt::format("<div class=\"row\"><div class=\"label\">{}</div>{}</div>\n", html_text(lane.name),
                        lane_track(lane, ruler));
  }
  html += fmt::format(R"(<div class="row">{}</div>)", axis_labels(ruler, timeline.axis.title));
  return figure_of("rows timeline", html, timeline.caption);
}

}  // namespace truepeak::report
