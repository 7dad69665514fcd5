#pragma once

// The parts of the HTML writer. Charts are placed in percent and lettered in HTML, so that their text keeps its size
// on any screen. page.css reads the variables --x, --y and --w.

#include "report/layout/ruler.hpp"

namespace truepeak::report {

// For an element's text or a quoted attribute.
std::string html_text(std::string_view text);

// With its mark's sign and colour.
std::string html_of(const Cell& cell);

// The attribute that places an element between two places, in percent and in either order.
std::string extent(double from, double to);

// The lines of a horizontal axis's ticks, and their labels with the axis's title.
std::string grid_lines(const Ruler& ruler);
std::string axis_labels(const Ruler& ruler, std::string_view title);

std::string legend_entry(std::string_view classes, std::string_view name);
// The classes that give an element its cause's colour, which is the same in every chart. No cause is no loss.
std::string look_of(std::optional<core::Cause> cause);
std::string cause_entry(std::string_view classes, std::optional<core::Cause> cause);
std::string figure_of(std::string_view classes, std::string_view content, std::string_view caption);

std::string html_of(const Waterfall& waterfall);
std::string html_of(const Bars& bars);
std::string html_of(const Histogram& histogram);
std::string html_of(const Plot& plot);
std::string html_of(const Timeline& timeline);

}  // namespace truepeak::report
