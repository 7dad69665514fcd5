#include "report/layout/ruler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace truepeak::report {
namespace {

constexpr double most_gaps = 6;

// Multiples of `step` from `low` to `high`.
std::vector<double> multiples_of(double step, double low, double high) {
  std::vector<double> values;
  const double first = std::ceil(low / step - 1e-9);
  for (int index = 0; index <= most_gaps && (first + index) * step <= high + step * 1e-9; ++index)
    values.push_back((first + index) * step + 0.0);  // the sum turns -0 into 0
  return values;
}

std::vector<double> round_values(double low, double high) {
  const double least = (high - low) / most_gaps;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double digit = least / decade;
  return multiples_of(decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10), low, high);
}

std::string bytes_label(double bytes) {
  const auto units = std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB"});
  const double power = std::clamp(std::floor(std::log2(bytes) / 10), 0.0, 4.0);
  return fmt::format("{:.4g} {}", bytes / std::pow(1024, power), units.at(static_cast<std::size_t>(power)));
}

}  // namespace

Ruler::Ruler(const ChartAxis& axis, std::vector<double> values, bool margin) : spacing_(axis.spacing) {
  if (spacing_ == Spacing::linear) values.push_back(0);
  if (axis.reaches) values.push_back(*axis.reaches);
  std::vector<double> places;
  for (const double value : values) {
    if (holds(value)) places.push_back(stretched(value));
  }
  if (places.empty()) return;
  low_ = std::ranges::min(places);
  high_ = std::ranges::max(places);
  const bool one_place = high_ - low_ <= 1e-6 * std::abs(high_);
  const double room = one_place ? std::max(0.5, 0.05 * std::abs(high_)) : margin ? 0.08 * (high_ - low_) : 0;
  if (low_ != 0 || is_logarithmic()) low_ -= room;
  high_ += room;
}

bool Ruler::holds(double value) const { return std::isfinite(value) && (value > 0 || !is_logarithmic()); }

double Ruler::stretched(double value) const { return is_logarithmic() ? std::log10(value) : value; }

double Ruler::percent(double value) const {
  const double share = (stretched(value) - low_) / (high_ - low_);
  return share > 0 ? 100 * std::min(share, 1.0) : 0;
}

std::vector<double> Ruler::tick_values() const {
  if (!is_logarithmic()) return round_values(low_, high_);
  const double decades = high_ - low_;
  if (decades < 0.7) return round_values(std::pow(10, low_), std::pow(10, high_));
  std::vector<double> values;
  if (spacing_ == Spacing::bytes) {
    // Their labels are wider, so they are fewer.
    const double low = low_ / std::log10(2);
    const double high = high_ / std::log10(2);
    for (const double power : multiples_of(std::ceil((high - low) / 5), low, high)) values.push_back(std::exp2(power));
    return values;
  }
  for (const double power : multiples_of(std::ceil(decades / most_gaps), decades < 3 ? low_ - 1 : low_, high_)) {
    for (const double digit : decades < 2   ? std::vector{1., 2., 5.}
                              : decades < 3 ? std::vector{1., 3.}
                                            : std::vector{1.}) {
      const double place = power + std::log10(digit);
      if (place >= low_ - 1e-9 && place <= high_ + 1e-9) values.push_back(digit * std::pow(10, power));
    }
  }
  return values;
}

std::vector<Marker> Ruler::ticks() const {
  std::vector<Marker> ticks;
  for (const double value : tick_values())
    ticks.push_back({value, spacing_ == Spacing::bytes ? bytes_label(value) : fmt::format("{:.7g}", value)});
  return ticks;
}

std::vector<PlotPoint> Frame::placed(const Series& series) const {
  std::vector<PlotPoint> points;
  for (const PlotPoint& point : series.points) {
    if (x.holds(point.x) && y.holds(point.y))
      points.push_back({x.percent(point.x), y.percent(point.y), point.tip, point.after_gap, point.weight});
  }
  return points;
}

Frame frame_of(const Plot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  // Plots that share their readouts' places share their axis.
  for (const Marker& readout : plot.readouts) xs.push_back(readout.at);
  for (const Band& stretch : plot.stretches) xs.push_back(stretch.to);
  return {Ruler(plot.x, xs, false), Ruler(plot.y, ys, true)};
}

}  // namespace truepeak::report
