#include "app/checkup/schedule.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "measure/stopping.hpp"

namespace truepeak::app {
namespace {

constexpr std::array<std::string_view, 1> headline_load{"sparse.fp8"};

TEST(Schedule, LightLoadsComeFirstAndThoseOfTheHostLast) {
  std::vector<std::string_view> loads{"pcie.h2d", "gemm.bf16", "memory.copy", "fp16", "tensor.bf16", "fp32"};
  std::ranges::sort(loads, {}, power_rank);
  EXPECT_EQ(loads,
            (std::vector<std::string_view>{"fp32", "memory.copy", "fp16", "tensor.bf16", "gemm.bf16", "pcie.h2d"}));
}

TEST(Schedule, ALoadThatStartsLateStillGetsItsWarmUpAndItsUsualWindow) {
  for (const double now : {16.5, 40.0}) {
    Schedule schedule(headline_load, now, deadlines_for(1, 0).sparse);
    EXPECT_NEAR(schedule.window_seconds(headline_load[0], now, 1), 0.5, 1e-9);
  }
}

TEST(Schedule, ARunOfMoreThanTheCheckUpIsNeverHurried) {
  for (const Deadlines deadlines : {deadlines_for(5, 0), deadlines_for(1, 3)}) {
    Schedule schedule(headline_load, 60, deadlines.sparse);
    EXPECT_EQ(schedule.window_seconds(headline_load[0], 60, 1), measure::power_cycle_seconds);
  }
}

RC_GTEST_PROP(Schedule, LoadsThatNeverSettleStillEndInTime, ()) {
  const std::vector<std::string_view> loads{"fp32",     "memory.read", "memory.write", "memory.copy", "tensor.bf16",
                                            "gemm.fp8", "gemm.bf16",   "fp64",         "pcie.h2d"};
  const Deadlines deadlines = deadlines_for(1, 0);
  double now = *rc::gen::inRange(0, 110) / 10.0;
  const auto run = [&](std::span<const std::string_view> these, double deadline) {
    Schedule schedule(these, now, deadline);
    const double start = now;
    for (const std::string_view load : these) {
      const double warm_up = measure::settle_seconds(now - start);
      now += warm_up + schedule.window_seconds(load, now, warm_up);
    }
  };
  run(loads, deadlines.dense);
  run(headline_load, deadlines.sparse);
  RC_ASSERT(now < 17.7);
}

}  // namespace
}  // namespace truepeak::app
