#include <gtest/gtest.h>

#include "backends/cuda/timer.hpp"

namespace truepeak::cuda {

TEST(Stamps, PairsCountersBySmNotByBlock) {
  const std::array<Stamp, 2> before{{{1'000, 5'000, 0}, {900'000'000, 5'000, 1}}};
  const std::array<Stamp, 2> after{{{901'400'000, 1'005'000, 1}, {1'601'000, 1'005'000, 0}}};
  const measure::Timing timing = timing_between(before, after);
  EXPECT_DOUBLE_EQ(timing.seconds, 0.001);
  EXPECT_EQ(timing.clock_mhz, 1500);
}

TEST(Stamps, HaveNoClockWithoutACommonSm) {
  const measure::Timing timing = timing_between(std::array{Stamp{1, 0, 0}}, std::array{Stamp{9, 2'000, 1}});
  EXPECT_DOUBLE_EQ(timing.seconds, 2e-6);
  EXPECT_FALSE(timing.clock_mhz);
}

}  // namespace truepeak::cuda
