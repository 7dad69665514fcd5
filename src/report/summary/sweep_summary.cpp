#include "report/summary/sweep_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace truepeak::report {
namespace {

using core::Cliff;
using core::CliffKind;
using core::Subject;
using core::Swept;

constexpr std::size_t most_named_markers = 8;
// More would hide the curve.
constexpr std::size_t most_teeth_marked = 24;

// Their reasons often differ only in a number, so the first stands for all.
std::string points_without_figure(const core::DeviceRun& run, const Swept& swept, const char* label,
                                  bool (core::Result::*lacks)() const) {
  const auto first = std::ranges::find_if(run.results, lacks);
  if (first == run.results.end()) return {};
  const auto others = std::ranges::count_if(run.results, lacks) - 1;
  const double at = swept.sweep.values[static_cast<std::size_t>(first - run.results.begin())];
  return fmt::format("{} at {}{}: {}.", label, swept.text(at), others > 0 ? fmt::format(" (and {} more)", others) : "",
                     first->reason());
}

std::string shared_note(const Swept& swept) {
  const auto shared = std::ranges::count_if(
      swept.results, [](const core::Result* result) { return result->measured()->burst.time_share.value_or(1) < 0.9; });
  if (shared == 0) return {};
  return fmt::format("Other work took over 10% of the device's time at {} of the points.", shared);
}

// The rated roofline, or else the peak. A curve through the caches leaves the memory's peak behind.
Series sweep_guide(const core::Swept& swept, const SweepSummary& summary) {
  const double factor = summary.scale().factor;
  const double left = summary.spots().front().at;
  const double right = summary.spots().back().at;
  if (const auto& roof = swept.sweep.rated_roof) {
    Series guide{"rated limit", Stroke::guide};
    for (const double at : {left, std::clamp(roof->ridge(), left, right), right})
      guide.points.push_back({at, std::min(roof->arithmetic, at * roof->bandwidth) / factor});
    return guide;
  }
  const core::Result& last = *swept.results.back();
  // A peak far above the curve would flatten it.
  if (!last.peak || *last.peak > 2 * summary.best().value) return {};
  return {fmt::format("{} {}", summary.peak_name(), summary.figure(*last.peak)),
          Stroke::guide,
          {{left, *last.peak / factor}, {right, *last.peak / factor}}};
}

Series teeth_of(std::size_t index, const core::Swept& swept, const SweepSummary& summary) {
  const core::Cliff& cliff = swept.sweep.cliffs[index];
  Series teeth{fmt::format("the drops of {}", cliff_letter(index)), Stroke::dots};
  for (const double tooth : cliff.teeth) {
    const core::Spot spot = swept.spot(swept.point_at(tooth));
    teeth.points.push_back({spot.at, spot.value / summary.scale().factor,
                            fmt::format("{}: {}; {}", swept.text(spot.at), summary.figure(spot.value), cliff.title)});
  }
  return teeth;
}

}  // namespace

std::string sweep_subject(const core::DeviceRun& run, const Swept& swept) {
  const core::Result& first = run.results.front();
  const std::string format =
      swept.subject == Subject::transform && first.metric ? fmt::format(" in {}", id_of(*first.metric)) : "";
  return fmt::format("{}{} over {}", first.id, format, id_of(swept.sweep.axis));
}

std::string sweep_tally(const core::DeviceRun& run, const Swept& swept) {
  return fmt::format("{} measured and verified in {:.0f} s.", count_of(swept.curve.size(), "point"),
                     std::max(run.seconds, 1.0));
}

std::vector<std::string> sweep_remarks(const core::DeviceRun& run, const Swept& swept) {
  std::vector<std::string> remarks{shared_note(swept),
                                   points_without_figure(run, swept, "Failed", &core::Result::failed),
                                   points_without_figure(run, swept, "Skipped", &core::Result::unavailable)};
  std::erase(remarks, "");
  return remarks;
}

std::string sweep_answer(const Swept& swept) {
  const auto& cliffs = swept.sweep.cliffs;
  if (cliffs.empty()) return "The speed has no sudden change that stands out from the noise.";
  std::vector<std::string> causes;
  for (const Cliff& cliff : cliffs) causes.push_back(cliff.title);
  core::remove_repeats(causes);
  return fmt::format("The curve has {}: {}. The details are below.", count_of(cliffs.size(), "turning point"),
                     fmt::join(causes, "; "));
}

const char* axis_title(const Swept& swept) {
  switch (swept.subject) {
    case Subject::multiply: return "side of the square matrices";
    case Subject::transform: return swept.id == "fft.2d" ? "side of the image" : "length of a transform";
    case Subject::transfer: return "size of a transfer";
    case Subject::blocks: return "threads in a block";
    case Subject::roofline: return "operations for each byte read";
    default: return core::buffers_of(swept.id) > 1 ? "size of one buffer" : "size of the buffer";
  }
}

SweepSummary::SweepSummary(const Swept& swept) : swept_(swept) {
  for (std::size_t point = 0; point < swept.curve.size(); ++point) spots_.push_back(swept.spot(point));
  scale_ = swept.results.front()->scale(std::ranges::max(spots_, {}, &core::Spot::value).value);
}

Plot SweepSummary::plot() const {
  const bool roofline = swept_.subject == core::Subject::roofline;
  const bool even_steps = swept_.subject == Subject::multiply || swept_.subject == Subject::blocks;
  Plot plot{.x = {axis_title(swept_), Spacing::fitted},
            .y = {std::string(scale_.name)},
            .series = {{}, sweep_guide(swept_, *this)}};
  if (counts_bytes(swept_.subject)) {
    plot.x.spacing = Spacing::bytes;
  } else if (!even_steps && spots_.back().at > 8 * spots_.front().at) {
    plot.x.spacing = Spacing::logarithmic;
  }
  if (plot.x.spacing != Spacing::fitted) plot.x.title += " (logarithmic)";
  if (roofline) plot.y = {plot.y.title + " (logarithmic)", Spacing::logarithmic};
  for (const core::Spot& spot : spots_) {
    plot.series.front().points.push_back({spot.at, spot.value / scale_.factor});
    plot.readouts.push_back({spot.at, fmt::format("{}: {}", swept_.text(spot.at), figure(spot.value))});
  }
  const auto& cliffs = swept_.sweep.cliffs;
  for (std::size_t index = 0; index < cliffs.size(); ++index) {
    plot.markers.push_back(
        {cliffs[index].position,
         cliff_letter(index) + (cliffs.size() <= most_named_markers ? ": " + cliffs[index].title : "")});
    if (!cliffs[index].teeth.empty() && cliffs[index].teeth.size() <= most_teeth_marked)
      plot.series.push_back(teeth_of(index, swept_, *this));
  }
  return plot;
}

core::Spot SweepSummary::best() const {
  const auto [least, most] = std::ranges::minmax(spots_, {}, &core::Spot::value);
  return swept_.subject == Subject::latency ? least : most;
}

std::string SweepSummary::finding(const Cliff& cliff) const {
  return fmt::format("{}: {}.", what_happens(cliff), cliff.title);
}

std::string SweepSummary::details(const Cliff& cliff, bool all_teeth) const {
  std::string text;
  if (cliff.kind == CliffKind::sawtooth) {
    std::vector<std::string> places;
    for (const double tooth : cliff.teeth) places.push_back(swept_.text(tooth));
    if (all_teeth || places.size() <= 8) text = fmt::format("At {}. ", fmt::join(places, ", "));
    text += fmt::format("For example {}. ", change_text(cliff));
  }
  return cliff.evidence.empty() ? text : text + as_sentence(cliff.evidence);
}

std::string SweepSummary::extremes() const {
  std::string text = fmt::format("Best: {} at {}. Last: {} at {}.", figure(best().value), swept_.text(best().at),
                                 figure(spots_.back().value), swept_.text(spots_.back().at));
  if (const auto peak = swept_.results.back()->peak; peak && !swept_.sweep.rated_roof) {
    text += fmt::format(" {}: {}.", peak_name(), figure(*peak));
  }
  const auto [slowest, fastest] = std::ranges::minmax(swept_.curve, {}, &core::CurvePoint::clock_mhz);
  if (slowest.clock_mhz && fastest.clock_mhz && *fastest.clock_mhz > 1.05 * *slowest.clock_mhz) {
    text += fmt::format(" The clock varied from {:.0f} to {:.0f} MHz. Falls that only follow the clock are not listed.",
                        *slowest.clock_mhz, *fastest.clock_mhz);
  }
  return text;
}

const char* SweepSummary::peak_name() const {
  const auto metric = swept_.results.back()->metric;
  return metric && is_memory(*metric) ? "Peak memory bandwidth" : "Peak";
}

Table SweepSummary::roofs() const {
  Table table{{{"Limit"}, {"Memory", true}, {"Arithmetic", true}, {"Operations a byte where they meet", true}}};
  for (const auto& [name, roof] :
       {std::pair{"measured", swept_.sweep.measured_roof}, {"rated", swept_.sweep.rated_roof}}) {
    if (!roof) continue;
    table.rows.push_back({name, core::format_quantity(roof->bandwidth, core::Metric::memory_read),
                          figure(roof->arithmetic), core::format_number(roof->ridge())});
  }
  return table;
}

Table SweepSummary::points(std::size_t count) const {
  Table table{{{axis_title(swept_), true}, {std::string(scale_.name), true}, {"spread", true}, {"clock, MHz", true}}};
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t point = row == 0 ? 0 : row * (spots_.size() - 1) / (count - 1);
    const core::Result& result = *swept_.results[point];
    const core::Figure middle = core::burst_figure(result.measured()->burst, result.unit());
    table.rows.push_back({swept_.text(spots_[point].at), core::format_number(middle.value / scale_.factor),
                          fmt::format("{:.1f}%", 100 * middle.spread),
                          middle.clock_mhz ? fmt::format("{:.0f}", *middle.clock_mhz) : ""});
  }
  return table;
}

std::string SweepSummary::change_text(const Cliff& cliff) const {
  return fmt::format("{:+.0f}% from {} to {} ({} to {})", 100 * (cliff.after.value / cliff.before.value - 1),
                     swept_.text(cliff.before.at), swept_.text(cliff.after.at),
                     core::format_number(cliff.before.value / scale_.factor), figure(cliff.after.value));
}

std::string SweepSummary::what_happens(const Cliff& cliff) const {
  if (cliff.kind == CliffKind::knee) return "The curve bends at " + swept_.text(cliff.position);
  if (cliff.kind != CliffKind::sawtooth) return change_text(cliff);
  return fmt::format("The speed drops {} times between {} and {}", cliff.teeth.size(), swept_.text(cliff.teeth.front()),
                     swept_.text(cliff.teeth.back()));
}

}  // namespace truepeak::report
