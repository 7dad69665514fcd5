#include "measure/harness.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/evidence/statistics.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {
namespace {

// A device that does 1000 units a second, times `speed` at that moment of its load.
class MadeUpDevice : public Timer, public Workload {
 public:
  [[nodiscard]] double shortest_seconds() const override { return 0.006; }
  Timing once(const Work& work, double /*idle_seconds*/) override {
    units_ = 0;
    work();
    const Timing timing{static_cast<double>(units_) / 1000 / speed(loaded_seconds), 1000 * speed(loaded_seconds)};
    loaded_seconds += timing.seconds;
    return timing;
  }
  double time_share() override { return 1; }

  [[nodiscard]] Description describe() const override { return {.work_per_unit = 1}; }
  void stage() override {}
  void run(std::uint64_t units) override { units_ += units; }
  void restore() override { ++restores; }
  void check() override {
    if (++checks > checks_that_pass) throw WrongResult("wrong");
  }

  std::function<double(double)> speed = [](double /*seconds*/) { return 1.0; };
  double loaded_seconds = 0;
  int restores = 0;
  int checks = 0;
  int checks_that_pass = 1000;

 private:
  std::uint64_t units_ = 0;
};

class HarnessTest : public testing::Test {
 protected:
  core::Figure sustain(const StoppingRule& rule) {
    return core::sustained_figure(harness.sustain(device, 0.001, rule).value(), core::Unit::operations_per_second);
  }

  MadeUpDevice device;
  double interrupt_at = 1e9;
  Harness harness{device, nullptr, [this] { return device.loaded_seconds > interrupt_at; }};
};

TEST_F(HarnessTest, BurstsAreShortAndChecked) {
  const core::Window window = harness.bursts(device, harness.pace(device));
  ASSERT_EQ(window.samples.size(), 3U);
  EXPECT_DOUBLE_EQ(window.samples[0].seconds, 0.006);
  EXPECT_EQ(device.checks, 1);
}

TEST_F(HarnessTest, SustainedLeavesOutTheWarmUpAndAveragesOverThePowerCycle) {
  device.speed = [](double seconds) { return seconds < 0.9 ? 1 : 0.8 + 0.03 * std::sin(2 * M_PI * seconds); };
  EXPECT_NEAR(sustain({}).value, 800, 1);
}

TEST_F(HarnessTest, TheSecondWindowSharesTheWarmUp) {
  device.speed = [](double seconds) { return 1 + 0.03 * std::sin(2 * M_PI * seconds); };
  sustain({});
  EXPECT_NEAR(device.loaded_seconds, 2, 0.05);
  sustain({});
  EXPECT_NEAR(device.loaded_seconds, 3.08, 0.05);
}

TEST_F(HarnessTest, ASoakShowsDriftKeepsVerifyingAndStaysSmall) {
  device.speed = [](double seconds) { return 1 - seconds / 6000; };
  const core::Window window = harness.sustain(device, 0.001, {600, false}).value();
  EXPECT_EQ(device.checks, 120);
  EXPECT_LE(window.samples.size(), 1000U);
  EXPECT_NEAR(core::combine(window.samples).seconds, 600, 3);
  EXPECT_NEAR(core::drift(window.samples), -0.083, 0.003);
}

TEST_F(HarnessTest, ASoakStopsAtTheFirstWrongResult) {
  device.checks_that_pass = 2;
  EXPECT_THROW(sustain({600, false}), WrongResult);
  EXPECT_LT(device.loaded_seconds, 17);
}

TEST_F(HarnessTest, AnInterruptionKeepsWhatHasSettled) {
  interrupt_at = 0.5;
  EXPECT_FALSE(harness.sustain(device, 0.001, {600, false}));
  interrupt_at = 8;
  EXPECT_NEAR(sustain({600, false}).seconds, 7, 0.5);
}

TEST_F(HarnessTest, SingleCallsLeaveOutTheFirstThirdAndAreChecked) {
  device.speed = [](double seconds) { return seconds < 0.0495 ? 1 : 0.5; };
  const core::Window window = harness.single_calls(device, 0.001);
  EXPECT_EQ(window.samples.size(), 100U);
  EXPECT_DOUBLE_EQ(core::cold_figure(window).fastest, 500);
  EXPECT_EQ(std::pair(device.restores, device.checks), std::pair(150, 1));
  EXPECT_EQ(harness.single_calls(device, 0.25).samples.size(), 8U);
}

TEST(Verify, NotANumberNeverPasses) {
  const std::array right{3.0, -3.0};
  EXPECT_NEAR(require_close(std::array{3.0, -3.03}, right, 0.02, "value"), 0.01, 1e-9);
  EXPECT_THROW(require_close(std::array{3.0, -3.1}, right, 0.02, "value"), WrongResult);
  EXPECT_THROW(require_close(std::array{3.0, std::nan("")}, right, 1e9, "value"), WrongResult);
  EXPECT_THROW(require_close(right, std::array{3.0, std::nan("")}, 1e9, "value"), WrongResult);
}

}  // namespace
}  // namespace truepeak::measure
