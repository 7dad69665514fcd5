#include "report/terminal/sweep_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/summary/sweep_summary.hpp"
#include "report/terminal/chart.hpp"

namespace truepeak::report {
namespace {

class SweepView {
 public:
  explicit SweepView(const core::Swept& swept) : swept_(swept), summary_(swept) {}

  [[nodiscard]] std::string render(const Style& style) const {
    const std::string roofs = table_text(summary_.roofs());
    return "\n" + chart() + "\n" + findings(style) + (roofs.empty() ? "" : "\n" + roofs) + "\n" +
           wrap("", summary_.extremes(), 0) +
           (style.all_ledgers ? "\n" + table_text(summary_.points(swept_.curve.size())) : "");
  }

 private:
  [[nodiscard]] std::string chart() const {
    const auto& rated = swept_.sweep.rated_roof;
    const core::Scale scale = summary_.scale();
    Chart chart{.points = summary_.spots(),
                .x_title = fmt::format("{}{}", axis_title(swept_), rated ? "   (* measured, . rated)" : ""),
                .y_title = std::string(scale.name),
                .x_label = [&](double at) { return swept_.text(at); },
                .log_x = summary_.is_spread_by_ratio(),
                .log_y = swept_.subject == core::Subject::roofline};
    for (core::Spot& point : chart.points) point.value /= scale.factor;
    if (rated)
      chart.guide = [&](double at) { return std::min(rated->arithmetic, at * rated->bandwidth) / scale.factor; };
    const auto& cliffs = swept_.sweep.cliffs;
    for (std::size_t index = 0; index < cliffs.size(); ++index) {
      chart.marks.push_back({cliffs[index].position, cliff_letter(index)});
    }
    for (std::size_t index = 0; index < cliffs.size(); ++index) {
      if (cliffs[index].teeth.size() > most_teeth_marked) continue;
      for (const double tooth : cliffs[index].teeth) chart.marks.push_back({tooth, cliff_letter(index, 'a')});
    }
    return draw(chart);
  }

  [[nodiscard]] std::string findings(const Style& style) const {
    std::string text;
    const auto& cliffs = swept_.sweep.cliffs;
    for (std::size_t index = 0; index < cliffs.size(); ++index) {
      text += wrap(fmt::format("{}  ", cliff_letter(index)), summary_.finding(cliffs[index]), 3);
      const std::string details = summary_.details(cliffs[index], style.all_ledgers);
      if (!details.empty()) text += wrap("   ", details, 3);
    }
    return text;
  }

  const core::Swept& swept_;
  SweepSummary summary_;
};

}  // namespace

std::string render_sweep(const core::DeviceRun& run, const core::Sweep& sweep, std::string_view device_title,
                         const Style& style) {
  const core::Swept swept(run, sweep);
  return wrap(fmt::format("{}: {}", device_title, sweep_subject(run, swept))) +
         (swept.curve.empty() ? "" : wrap("", sweep_answer(swept), 0)) + sweep_tally(run, swept) + "\n" +
         (swept.curve.empty() ? "" : SweepView(swept).render(style)) + paragraphs(sweep_remarks(run, swept));
}

}  // namespace truepeak::report
