#include "core/subjects/sweep/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/evidence/statistics.hpp"

namespace truepeak::core {
namespace {

// With fewer bends, the cliffs themselves would pass for noise.
constexpr std::size_t fewest_bends = 10;
constexpr double error_per_bend = 1.2;
// A fall must be this many times a point's error, or the usual scatter of its samples.
constexpr double errors_in_a_fall = 6;
constexpr double scatters_in_a_fall = 8;
// A slope goes on while it is less than this many times flatter than its steepest step.
constexpr double flattest_slope = 6;
// So many points on each side give the levels before and after a fall.
constexpr std::size_t points_in_a_level = 5;

// The usual error of one point, by how far points stray from their neighbours' line.
double roughness_of(Curve curve) {
  std::vector<double> bends;
  for (std::size_t i = 1; i + 1 < curve.size(); ++i)
    bends.push_back(std::abs(std::log(curve[i - 1].speed * curve[i + 1].speed) / 2 - std::log(curve[i].speed)));
  return bends.size() < fewest_bends ? 0 : error_per_bend * median(bends);
}

double median_of(Curve curve, double CurvePoint::*field) {
  std::vector<double> values;
  for (const CurvePoint& point : curve) values.push_back(point.*field);
  return median(values);
}

double usual_scatter(Curve curve) { return median_of(curve, &CurvePoint::scatter); }

double raw_loss(Curve curve, std::size_t before, std::size_t after) {
  return std::log(curve[before].speed / curve[after].speed);
}

// From the steepest step outwards, while the curve falls at a fair share of that.
Fall slope_around(Curve curve, std::size_t steepest, const std::vector<bool>& taken) {
  const double steep = raw_loss(curve, steepest, steepest + 1) / flattest_slope;
  const auto falls = [&](std::size_t step) { return !taken[step] && raw_loss(curve, step, step + 1) > steep; };
  Fall fall{steepest, steepest + 1};
  while (fall.before > 0 && falls(fall.before - 1)) --fall.before;
  while (fall.after + 1 < curve.size() && falls(fall.after)) ++fall.after;
  return fall;
}

// Two stray points in a row pass a median of three, so the levels on both sides must differ too.
bool stays_down(Curve curve, Fall fall, double least) {
  const Curve before = curve.first(fall.before + 1).last(std::min(points_in_a_level, fall.before + 1));
  const Curve after = curve.subspan(fall.after).first(std::min(points_in_a_level, curve.size() - fall.after));
  return std::log(median_of(before, &CurvePoint::speed) / median_of(after, &CurvePoint::speed)) > least / 2;
}

}  // namespace

double loss_between(const CurvePoint& before, const CurvePoint& after) {
  const double in_time = std::log(before.speed / after.speed);
  if (!before.clock_mhz || !after.clock_mhz) return in_time;
  return std::min(in_time, in_time - std::log(*before.clock_mhz / *after.clock_mhz));
}

bool is_clear_fall(Curve curve, Fall fall, double least) {
  const CurvePoint& before = curve[fall.before];
  const CurvePoint& after = curve[fall.after];
  const double loss = loss_between(before, after);
  return loss >= least && loss > 2 * (before.scatter + after.scatter) &&
         loss > scatters_in_a_fall * usual_scatter(curve);
}

std::vector<CurvePoint> without_strays(Curve curve) {
  std::vector<CurvePoint> smooth(curve.begin(), curve.end());
  for (std::size_t i = 1; i + 1 < curve.size(); ++i) {
    std::array three{curve[i - 1], curve[i], curve[i + 1]};
    std::ranges::sort(three, {}, &CurvePoint::speed);
    smooth[i] = three[1];
    smooth[i].at = curve[i].at;
  }
  return smooth;
}

std::vector<Fall> lasting_falls(Curve curve, double least) {
  if (curve.size() < 2) return {};
  const std::vector<CurvePoint> smooth = without_strays(curve);
  least = std::max(least, errors_in_a_fall * roughness_of(curve));
  std::vector<std::size_t> steps(curve.size() - 1);
  std::iota(steps.begin(), steps.end(), 0);
  std::ranges::stable_sort(steps, std::greater<>{}, [&](std::size_t step) { return raw_loss(smooth, step, step + 1); });

  std::vector<Fall> falls;
  std::vector<bool> taken(steps.size());
  for (const std::size_t step : steps) {
    if (taken[step] || raw_loss(smooth, step, step + 1) <= 0) continue;
    const Fall fall = slope_around(smooth, step, taken);
    for (std::size_t each = fall.before; each < fall.after; ++each) taken[each] = true;
    // An end point has no second neighbour to vouch for it.
    const bool rests_on_an_end = curve.size() > 3 && (fall.after == 1 || fall.before + 2 == curve.size());
    if (!rests_on_an_end && is_clear_fall(smooth, fall, least) && stays_down(curve, fall, least)) falls.push_back(fall);
  }
  std::ranges::sort(falls, {}, &Fall::before);
  return falls;
}

std::vector<Fall> level_falls(Curve curve, std::size_t width, double least) {
  std::vector<double> drops(curve.size());  // by the first point after
  std::vector<bool> agreed(curve.size());
  for (std::size_t after = width; after + width <= curve.size(); ++after) {
    std::vector<double> losses;
    for (std::size_t i = after; i < after + width; ++i) losses.push_back(loss_between(curve[i - width], curve[i]));
    drops[after] = std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(width);
    agreed[after] = median(losses) >= least && std::ranges::min(losses) > 0;
  }
  std::vector<Fall> falls;
  for (std::size_t after = width; after + width <= curve.size(); ++after) {
    const auto near = std::span(drops).subspan(after - width + 1, 2 * width - 1);
    const bool deepest = &*std::ranges::max_element(near) == &drops[after];
    if (deepest && agreed[after] && drops[after] >= std::max(least, 4 * usual_scatter(curve)))
      falls.push_back({after - 1, after});
  }
  return falls;
}

double crossing_of(const CurvePoint& left, const CurvePoint& right, double speed) {
  return left.at * std::pow(right.at / left.at, std::log(speed / left.speed) / std::log(right.speed / left.speed));
}

}  // namespace truepeak::core
