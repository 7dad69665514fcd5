#include <algorithm>
#include <cmath>
#include <random>

#include "core/subjects/sweep/curve.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

// Each point is off by normal noise, which its own samples show or not.
std::vector<CurvePoint> flat_curve(std::size_t points, double noise) {
  std::mt19937_64 generator(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
  std::normal_distribution<double> normal(0, noise);
  const double scatter = *rc::gen::element(0.0, noise / 2);
  std::vector<CurvePoint> curve;
  for (std::size_t i = 1; i <= points; ++i)
    curve.push_back({static_cast<double>(i), 1e12 * std::exp(normal(generator)), 1500, scatter});
  return curve;
}

std::size_t any_index(std::size_t low, std::size_t high) {
  return static_cast<std::size_t>(any_between(static_cast<double>(low), static_cast<double>(high)));
}

void plant_fall(std::vector<CurvePoint>& curve, Fall fall, double kept) {
  for (std::size_t i = fall.before + 1; i < curve.size(); ++i) {
    const double part = static_cast<double>(i - fall.before) / static_cast<double>(fall.after - fall.before);
    curve[i].speed *= std::pow(kept, std::min(part, 1.0));
  }
}

RC_GTEST_PROP(SweepCurve, NoiseAloneHasNoFall, ()) {
  RC_ASSERT(lasting_falls(flat_curve(any_index(30, 120), any_between(0.001, 0.08)), 0.1).empty());
  RC_ASSERT(level_falls(flat_curve(1024, any_between(0.001, 0.008)), 8, 0.025).empty());
}

RC_GTEST_PROP(SweepCurve, OneOrTwoStrayPointsAreNoFall, ()) {
  auto curve = flat_curve(60, 0.005);
  const std::size_t stray = any_index(5, 53);
  const double factor = *rc::gen::element(0.3, 2.0);
  curve[stray].speed *= factor;
  if (*rc::gen::arbitrary<bool>()) curve[stray + 1].speed *= factor;
  RC_ASSERT(lasting_falls(curve, 0.1).empty());
  RC_ASSERT(level_falls(curve, 8, 0.025).empty());
}

RC_GTEST_PROP(SweepCurve, PlantedFallsAreFoundWhereTheyAre, ()) {
  auto curve = flat_curve(70, any_between(0.001, 0.015));
  std::vector<Fall> planted;
  for (const std::size_t first : {any_index(5, 20), any_index(40, 55)}) {
    planted.push_back({first, first + any_index(1, 4)});
    plant_fall(curve, planted.back(), any_between(0.2, 0.7));
  }
  const auto found = lasting_falls(curve, 0.1);
  RC_ASSERT(found.size() == planted.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    RC_ASSERT(found[i].before <= planted[i].before + 1 && found[i].before + 2 >= planted[i].before);
    RC_ASSERT(found[i].after + 1 >= planted[i].after && found[i].after <= planted[i].after + 2);
  }
}

RC_GTEST_PROP(SweepCurve, AStepIsFoundUnderARipple, ()) {
  auto curve = flat_curve(300, 0.003);
  for (std::size_t i = 0; i < curve.size(); ++i) curve[i].speed *= i % 8 == 0 ? 1 : i % 2 == 0 ? 0.93 : 0.85;
  const std::size_t before = any_index(20, 270);
  plant_fall(curve, {before, before + 1}, any_between(0.6, 0.94));
  const auto found = level_falls(curve, 8, 0.025);
  RC_ASSERT(found.size() == 1U);
  RC_ASSERT(found.front().before == before);
}

RC_GTEST_PROP(SweepCurve, AChangeOfClockIsNoFall, ()) {
  auto curve = flat_curve(60, 0.005);
  const double factor = any_between(0.5, 0.85);
  const bool follows_the_clock = *rc::gen::arbitrary<bool>();
  for (std::size_t i = any_index(10, 50); i < curve.size(); ++i) {
    curve[i].clock_mhz.value() *= follows_the_clock ? factor : 1 / factor;
    if (follows_the_clock) curve[i].speed *= factor;
  }
  RC_ASSERT(lasting_falls(curve, 0.1).empty());
  RC_ASSERT(level_falls(curve, 8, 0.025).empty());
}

TEST(SweepCurve, APointWhoseSamplesDisagreeProvesNoFall) {
  std::vector<CurvePoint> curve{{1, 100}, {2, 100}, {3, 80}, {4, 100}};
  EXPECT_TRUE(is_clear_fall(curve, {1, 2}, 0.05));
  curve[2].scatter = 0.15;
  EXPECT_FALSE(is_clear_fall(curve, {1, 2}, 0.05));
}

}  // namespace
}  // namespace truepeak::core
