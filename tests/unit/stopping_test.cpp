#include "measure/stopping.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <numbers>

#include "core/evidence/statistics.hpp"

namespace truepeak::measure {
namespace {

using Course = std::function<double(double seconds)>;

Course flat(double level) {
  return [level](double /*seconds*/) { return level; };
}

struct Stop {
  double seconds;
  double mean_mhz;
};

// Runs a load until the rule ends it. The power is read anew every 100 ms, from `first_reading` on.
Stop stop_of(const StoppingRule& rule, const Course& clock_mhz, const Course& watts = {}, double first_reading = 0.03) {
  std::vector<core::Sample> samples;
  std::vector<core::Reading> readings;
  for (double now = 0.02;; now += 0.02) {
    samples.push_back({0.02, clock_mhz(now - 0.01), clock_mhz(now - 0.01)});
    const double read_at = first_reading + 0.1 * std::floor((now - first_reading) / 0.1) - 0.02;
    if (watts) readings.push_back({.seconds = now, .power_w = watts(read_at), .power_limit_w = 700});
    if (const auto part = settled_part(rule, samples, readings))
      return {now, core::combine(cut_to(*part, {samples, readings}).samples).clock_mhz.value()};
  }
}

Course step(double at, double before, double later) {
  return [=](double seconds) { return seconds < at ? before : later; };
}

const StoppingRule after_a_load{.burst_clock_mhz = 1980, .loaded_seconds = 2};

TEST(Stopping, ALoadFarFromTheLimitEndsOnceTheSensorsShowIt) {
  EXPECT_NEAR(stop_of({}, flat(1980), flat(300)).seconds, 0.31, 0.015);
  EXPECT_NEAR(stop_of(after_a_load, flat(1980), flat(300)).seconds, 0.16, 0.001);
}

TEST(Stopping, AReadingOfTheLoadBeforeDoesNotEndAHungryOne) {
  for (const double first_reading : {0.01, 0.05, 0.09})
    EXPECT_GT(stop_of(after_a_load, flat(1980), step(0, 300, 760), first_reading).seconds, 1);
}

TEST(Stopping, AClockThatIsKeptAboveTheLimitWillFallUnlessItDoesNotMatter) {
  EXPECT_GT(stop_of(after_a_load, flat(1980), flat(760)).seconds, 1);
  EXPECT_LT(stop_of(after_a_load, flat(1980), flat(660)).seconds, 0.2);
  StoppingRule moving_data = after_a_load;
  moving_data.paced_by_clock = false;
  EXPECT_LT(stop_of(moving_data, flat(1980), flat(760)).seconds, 0.2);
}

TEST(Stopping, AMeanOverASecondDoesNotEndAHungryLoad) {
  const Course mean_watts = [](double seconds) { return 300 + 460 * std::clamp(seconds, 0.0, 1.0); };
  for (StoppingRule rule : {after_a_load, StoppingRule{.burst_clock_mhz = 1980}}) {
    rule.power_is_instant = false;
    for (const double clock_mhz : {1980, 1700}) EXPECT_GT(stop_of(rule, flat(clock_mhz), mean_watts).seconds, 1);
  }
}

TEST(Stopping, TheBottomOfASwingIsNotTakenForALoadThatDrawsLittle) {
  EXPECT_NEAR(stop_of(after_a_load, step(0.4, 1260, 1360), step(0.4, 605, 740)).mean_mhz, 1325, 15);
  EXPECT_NEAR(stop_of(after_a_load, flat(1365), flat(630)).seconds, 0.59, 0.015);
}

// From rest, an H100 draws 790 W until its mean over a second reaches the limit, and then makes up for that.
TEST(Stopping, TheDipAfterAStartFromRestDoesNotMakeTheOvershootCount) {
  const auto course = [](double overshoot, double dip, double held) {
    return [=](double seconds) { return seconds < 0.75 ? overshoot : seconds < 0.95 ? dip : held; };
  };
  for (const double burst_clock_mhz : {1800, 1640}) {
    const StoppingRule from_rest{.window_seconds = 0.35, .burst_clock_mhz = burst_clock_mhz};
    EXPECT_NEAR(stop_of(from_rest, course(1660, 1400, 1570), course(790, 530, 695)).mean_mhz, 1570, 1);
  }
}

TEST(Stopping, ALoadThatDrawsTheHeldPowerEndsEarly) {
  for (const double watts : {691, 700}) EXPECT_LT(stop_of(after_a_load, flat(1500), flat(watts)).seconds, 0.5);
  StoppingRule with_an_old_driver = after_a_load;
  with_an_old_driver.power_is_instant = false;
  EXPECT_GT(stop_of(with_an_old_driver, flat(1500), flat(691)).seconds, 1);
  StoppingRule in_full = after_a_load;
  in_full.may_end_early = false;
  EXPECT_NEAR(stop_of(in_full, flat(1500), flat(691)).seconds, 1.09, 0.015);
}

TEST(Stopping, AnOvershootAtTheStartIsLeftOut) {
  const Stop stop = stop_of(after_a_load, step(0.28, 1650, 1560), step(0.28, 775, 695));
  EXPECT_LT(stop.seconds, 0.7);
  EXPECT_NEAR(stop.mean_mhz, 1560, 10);
}

TEST(Stopping, OnlyWhatIsMissingOfTheWarmUpIsLeftOut) {
  EXPECT_NEAR(stop_of({.may_end_early = false, .loaded_seconds = 0.6}, flat(1500), flat(691)).seconds, 1.41, 0.015);
}

TEST(Stopping, WithoutASensorOnlyAWarmBoardAtItsBurstClockEndsEarly) {
  EXPECT_NEAR(stop_of(after_a_load, flat(1970)).seconds, 0.37, 0.015);
  EXPECT_GT(stop_of(after_a_load, flat(1900)).seconds, 1);
  EXPECT_GT(stop_of({.burst_clock_mhz = 1980}, flat(1970)).seconds, 1.9);
}

// A second of a load that runs at 1500 MHz at the held power, and whose power swings by 5% about `watts`.
core::Window swinging_load(double watts = 695, double sample_seconds = 0.02) {
  const auto power = [=](double seconds) { return watts * (1 + 0.05 * std::sin(2 * std::numbers::pi * seconds)); };
  core::Window load;
  for (int i = 0; i * sample_seconds < 1.1; ++i) {
    const double clock_mhz = 1500 * std::pow(power((i + 0.5) * sample_seconds) / 695, 0.4);
    load.samples.push_back({sample_seconds, clock_mhz * sample_seconds, clock_mhz});
  }
  for (int i = 1; i <= 11; ++i)
    load.readings.push_back({.seconds = i / 10.0, .power_w = power(i / 10.0 - 0.05), .power_limit_w = 700});
  return load;
}

// Once its time is up.
bool counts_whole(const core::Window& load, double window_seconds = 0.5) {
  const StoppingRule rule{.window_seconds = window_seconds, .loaded_seconds = 2};
  return std::isinf(settled_part(rule, load.samples, load.readings).value().to);
}

TEST(Stopping, AWholeSwingCountsWhole) {
  EXPECT_FALSE(counts_whole(swinging_load()));
  EXPECT_TRUE(counts_whole(swinging_load(), 0.95));
}

TEST(Stopping, ALoadThatStaysBelowTheLimitIsNotCutToItsFastestPart) { EXPECT_TRUE(counts_whole(swinging_load(640))); }

TEST(Stopping, ALoadFarAboveTheLimitIsNotCutToItsSlowestPart) { EXPECT_TRUE(counts_whole(swinging_load(850))); }

TEST(Stopping, OneReportOfHeatOrOfAnEmergencyKeepsAllOfTheLoad) {
  for (const core::Reason reason : {core::Reason::software_thermal, core::Reason::hardware_slowdown,
                                    core::Reason::hardware_thermal, core::Reason::power_brake}) {
    core::Window load = swinging_load();
    load.readings.at(6).reasons = bit_of(reason);
    EXPECT_TRUE(counts_whole(load));
  }
}

TEST(Stopping, ADipThatThePowerDoesNotExplainIsNotCutOut) {
  core::Window load = swinging_load();
  for (core::Sample& sample : std::span(load.samples).subspan(30, 5)) sample.work *= 0.9;
  EXPECT_TRUE(counts_whole(load));
}

TEST(Stopping, ABriefStallIsNotCutOutWhereverItFalls) {
  for (std::size_t stalled = 4; stalled < 50; ++stalled) {
    core::Window load = swinging_load();
    load.samples.at(stalled).work *= 0.88;
    EXPECT_TRUE(counts_whole(load)) << stalled;
  }
}

TEST(Stopping, HeatThatHasPassedStillKeepsALightLoadGoing) {
  const std::vector<core::Sample> samples(10, {0.02, 1, 1980});
  std::vector<core::Reading> readings{{.seconds = 0.15, .power_w = 300, .power_limit_w = 700},
                                      {.seconds = 0.19, .power_w = 300, .power_limit_w = 700}};
  EXPECT_TRUE(settled_part(after_a_load, samples, readings));
  readings.front().reasons = bit_of(core::Reason::software_thermal);
  EXPECT_FALSE(settled_part(after_a_load, samples, readings));
}

TEST(Stopping, SamplesThatTheReadingsCannotBePairedWithAllCount) {
  for (const double seconds : {0.001, 0.15}) EXPECT_TRUE(counts_whole(swinging_load(695, seconds))) << seconds;
}

TEST(Stopping, OneSampleAtTheRightRateIsNoPart) {
  core::Window load = swinging_load(780);
  load.samples.at(15).work = 1500 * 0.02;
  const Part part = part_at_held_power(load.samples, load.readings, 0.08).value().part;
  EXPECT_GT(part.to - part.from, 0.11);
}

TEST(Stopping, AHurriedWindowKeepsItsBestPart) {
  StoppingRule hurried = after_a_load;
  hurried.window_seconds = 0.4;
  const Stop stop = stop_of(hurried, step(0.34, 1575, 1515), step(0.34, 785, 712));
  EXPECT_LT(stop.seconds, 0.5);
  EXPECT_NEAR(stop.mean_mhz, 1515, 1);
}

TEST(Stopping, OnlyTheReadingsOfThePartThatCountsAreKept) {
  core::Window load;
  for (int tenths = 1; tenths <= 10; ++tenths) {
    load.samples.push_back({.seconds = 0.1, .work = static_cast<double>(tenths)});
    load.readings.push_back({.seconds = tenths / 10.0 - 0.05, .power_w = tenths});
  }
  const core::Window kept = cut_to({0.3, 0.5}, load);
  EXPECT_EQ(core::combine(kept.samples).work, 4 + 5);
  EXPECT_EQ(core::known(kept.readings, &core::Reading::power_w), (std::vector<double>{5, 6}));
  load.readings.erase(load.readings.begin() + 4, load.readings.begin() + 6);
  EXPECT_EQ(core::known(cut_to({0.3, 0.5}, load).readings, &core::Reading::power_w), std::vector<double>{4});
}

struct RecordedLoad {
  std::string name;
  core::Window window;
  double long_rate;
};

// Each line is a part of a load on a 700 W board, with the rate of a longer load there.
std::vector<RecordedLoad> recorded_loads(const char* path) {
  std::vector<RecordedLoad> loads;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto load = nlohmann::json::parse(line);
    core::Window window;
    for (const double seconds : load["samples"]) window.samples.push_back({seconds, load["work_of_a_sample"]});
    for (std::size_t i = 0; i < load["polls"].size(); ++i)
      window.readings.push_back({.seconds = load["polls"][i], .power_w = load["power_w"][i], .power_limit_w = 700});
    loads.push_back({load["gpu"].get<std::string>() + " " + load["id"].get<std::string>(), window, load["long_rate"]});
  }
  return loads;
}

double rate_that_counts(std::optional<Part> part, const core::Window& load) {
  return core::rate_of(core::combine(cut_to(part.value_or(Part{}), load).samples));
}

// These are half a second of a load in a check-up.
TEST(Stopping, ShortLoadsOfRealBoardsGiveTheRatesOfLongOnes) {
  const auto loads = recorded_loads(RECORDINGS "/short-loads.jsonl");
  EXPECT_EQ(loads.size(), 34);
  for (const auto& [name, window, long_rate] : loads) {
    const auto part = settled_part({.window_seconds = 0.38, .loaded_seconds = 2}, window.samples, window.readings);
    EXPECT_NEAR(rate_that_counts(part, window) / long_rate, 1, 0.015) << name;
  }
}

// What the rule makes of a load, when it sees one sample after another.
double rate_when_ended(const StoppingRule& rule, const core::Window& load) {
  core::Window seen;
  for (const core::Sample& sample : load.samples) {
    seen.samples.push_back(sample);
    const double now = core::combine(seen.samples).seconds;
    seen.readings = {load.readings.begin(), std::ranges::upper_bound(load.readings, now, {}, &core::Reading::seconds)};
    if (const auto part = settled_part(rule, seen.samples, seen.readings)) return rate_that_counts(part, seen);
  }
  return 0;
}

// These begin a second into a multiply that started from rest. That second is filled in, and never counts.
TEST(Stopping, LoadsFromRestOnARealBoardGiveTheRatesOfLongOnes) {
  auto loads = recorded_loads(RECORDINGS "/loads-from-rest.jsonl");
  EXPECT_EQ(loads.size(), 5);
  for (auto& [name, window, long_rate] : loads) {
    window.samples.insert(window.samples.begin(), 50, {0.02, 0.02 * core::rate_of(window.samples.front())});
    for (core::Reading& reading : window.readings) reading.seconds += 1;
    window.readings.insert(window.readings.begin(), {.seconds = 0.2, .power_w = 790, .power_limit_w = 700});
    const StoppingRule rule = rule_from_rest({.samples = {{0.006, 1, 1800}}}, std::nullopt);
    EXPECT_NEAR(rate_when_ended(rule, window) / long_rate, 1, 0.01) << name;
  }
}

// On an H100 or H200, 1% more power buys from a fifth to three fifths of a percent of clock.
RC_GTEST_PROP(Stopping, TheFigureIsRightInAnyPhaseOfASwing, ()) {
  const double gain = *rc::gen::inRange(20, 61) / 100.0;
  const double phase = *rc::gen::inRange(0, 100) / 100.0;
  const double depth = *rc::gen::inRange(0, 150) / 1000.0;
  const auto swing = [=](double seconds) { return depth * std::sin(2 * std::numbers::pi * (seconds + phase)); };
  const Stop stop = stop_of(
      after_a_load, [&](double seconds) { return 1400 * (1 + gain * swing(seconds)); },
      [&](double seconds) { return 695 * (1 + swing(seconds)); }, *rc::gen::inRange(0, 100) / 1000.0);
  RC_ASSERT(std::abs(stop.mean_mhz / 1400 - 1) < 0.015);
}

}  // namespace
}  // namespace truepeak::measure
