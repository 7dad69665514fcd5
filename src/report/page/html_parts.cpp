#include "report/page/html_parts.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/page/writing.hpp"

namespace truepeak::report {

std::string html_text(std::string_view text) {
  constexpr std::size_t longest = 4000;
  std::string escaped;
  for (const char letter : clipped(text, longest)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string html_of(const Cell& cell) {
  if (cell.mark == Mark::none) return html_text(cell.text);
  return fmt::format(R"(<span class="{}">{}&nbsp;{}</span>)", core::id_of(cell.mark), sign_of(cell.mark),
                     html_text(cell.text));
}

std::string extent(double from, double to) {
  return fmt::format(R"(style="--x:{:.2f}%;--w:{:.2f}%")", std::min(from, to), std::abs(to - from));
}

std::string grid_lines(const Ruler& ruler) {
  std::string html;
  for (const Marker& tick : ruler.ticks())
    html += fmt::format(R"(<i class="grid" style="--x:{:.2f}%"></i>)", ruler.percent(tick.at));
  return html;
}

std::string axis_labels(const Ruler& ruler, std::string_view title) {
  std::string labels;
  for (const Marker& tick : ruler.ticks())
    labels += fmt::format(R"(<span style="--x:{:.2f}%">{}</span>)", ruler.percent(tick.at), tick.label);
  return fmt::format(R"(<div class="x-axis"><div>{}</div>{}</div>)", labels, html_text(title));
}

std::string legend_entry(std::string_view classes, std::string_view name) {
  return fmt::format(R"(<span><i class="{}"></i>{}</span>)", classes, html_text(name));
}

std::string look_of(std::optional<core::Cause> cause) {
  return fmt::format("by by-{}", cause ? id_of(*cause) : "none");
}

std::string cause_entry(std::string_view classes, std::optional<core::Cause> cause) {
  return fmt::format(R"(<span title="{}"><i class="{} {}"></i>{}</span>)",
                     cause ? html_text(row_of(*cause).meaning) : "", look_of(cause), classes,
                     cause ? id_of(*cause) : "no notable loss");
}

std::string figure_of(std::string_view classes, std::string_view content, std::string_view caption) {
  return fmt::format("<figure class=\"{}\">{}{}</figure>\n", classes, content,
                     caption.empty() ? "" : "<figcaption>" + html_text(caption) + "</figcaption>");
}

}  // namespace truepeak::report
