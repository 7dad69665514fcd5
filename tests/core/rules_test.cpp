#include "core/rules/rules.hpp"

#include <gmock/gmock.h>

#include "support/evidence.hpp"

namespace truepeak::core::rules {

using testing::HasSubstr;

TEST(PowerCap, CostsTheShareOfTheClockThatItTook) {
  const auto finding = power_cap(capped_h100(1372.5));
  ASSERT_TRUE(finding);
  EXPECT_DOUBLE_EQ(finding->kept, 0.75);
  EXPECT_EQ(finding->recoverable, 0);
  EXPECT_FALSE(finding->degraded);
  EXPECT_THAT(finding->evidence, HasSubstr("699 of 700 W"));
}

TEST(PowerCap, IsSilentWithoutALossOrAClock) {
  Evidence e = capped_h100(1830);
  EXPECT_FALSE(power_cap(e));
  e.clock_mhz.reset();
  EXPECT_FALSE(power_cap(e));
}

TEST(PowerCap, DistrustsAFlagFarBelowTheLimitOrInABurst) {
  Evidence e = capped_h100(1700);
  e.conditions.power_w = 265;
  EXPECT_FALSE(power_cap(e));
  e = capped_h100(1700);
  e.sustained = false;
  EXPECT_FALSE(power_cap(e));
}

TEST(PowerCap, OnlyALoweredLimitIsTheUsersToChange) {
  Evidence e = capped_h100(1000);
  e.conditions.power_w = e.conditions.power_limit_w = 448;
  EXPECT_NEAR(power_cap(e)->recoverable, 0.2, 1e-9);
  EXPECT_THAT(power_cap(e)->advice, HasSubstr("nvidia-smi -pl 700"));
  EXPECT_FALSE(clock_cause(e)->degraded);
}

TEST(PowerCap, AClockFarBelowHealthyBoardsIsDegraded) { EXPECT_TRUE(clock_cause(capped_h100(800))->degraded); }

TEST(PowerCap, ASmallBoardMayFallFar) {
  Evidence e = sustained_on("Tesla T4", "gemm.fp16", Metric::tensor_fp16, 525);
  e.conditions.power_w = e.conditions.power_limit_w = 70;
  EXPECT_FALSE(clock_cause(e)->degraded);
}

TEST(Thermal, NeedsMoreThanTheFlagWhileThePowerCapHolds) {
  Evidence e = capped_h100(1372.5);
  flag(e, Reason::software_thermal);
  EXPECT_FALSE(thermal(e));
  e.conditions.power_w = 500;
  EXPECT_FALSE(thermal(e));
  e.conditions.thermal_margin_c = 0;
  EXPECT_DOUBLE_EQ(thermal(e)->recoverable, 0.25);
}

TEST(HardwareSlowdown, IsDegradedWhereItCostsMuchOrNamesItsTrigger) {
  Evidence e = capped_h100(1800);
  EXPECT_FALSE(hardware_slowdown(e));
  flag(e, Reason::hardware_slowdown);
  EXPECT_FALSE(hardware_slowdown(e)->degraded);
  e.clock_mhz = 495;
  EXPECT_TRUE(hardware_slowdown(e)->degraded);
  e.clock_mhz = 1800;
  flag(e, Reason::power_brake);
  EXPECT_TRUE(hardware_slowdown(e)->degraded);
  EXPECT_THAT(hardware_slowdown(e)->advice, HasSubstr("power supply"));
}

TEST(ClockSetting, IsTheUsersToChange) {
  Evidence e = sustained_on("H100 SXM", "fp32", Metric::fp32, 990);
  EXPECT_FALSE(clock_setting(e));
  flag(e, Reason::clock_setting);
  EXPECT_DOUBLE_EQ(clock_setting(e)->recoverable, 0.5);
}

TEST(Clock, AboveTheRatingIsAStepUp) {
  EXPECT_NEAR(clock(sustained_on("RTX 4090", "fp32", Metric::fp32, 2772))->kept, 1.1, 1e-9);
}

TEST(Clock, LowWithPowerToSpareIsDegradedButNotInABurst) {
  Evidence e = capped_h100(1400);
  e.conditions.reasons = 0;
  e.conditions.power_w = 300;
  EXPECT_TRUE(clock_cause(e)->degraded);
  e.sustained = false;
  EXPECT_FALSE(clock_cause(e)->degraded);
  e.clock_mhz = 345;
  EXPECT_TRUE(clock_cause(e)->degraded);
}

TEST(Clock, DoesNotSetThePaceOfMemory) {
  EXPECT_FALSE(clock(sustained_on("H100 SXM", "memory.read", Metric::memory_read, 1500)));
}

TEST(MemoryClock, ScalesThePins) {
  Evidence e = sustained_on("RTX 4090", "memory.read", Metric::memory_read, 2520);
  e.conditions.memory_clock_mhz = 10501;
  EXPECT_FALSE(memory_clock(e));
  e.conditions.memory_clock_mhz = 5250;
  EXPECT_DOUBLE_EQ(memory_clock(e)->kept, 0.5);
  e.board = find_board("Jetson Orin NX 16GB");
  e.conditions.memory_clock_mhz = 1600;
  EXPECT_DOUBLE_EQ(memory_clock(e)->kept, 0.5);
  EXPECT_THAT(memory_clock(e)->advice, HasSubstr("jetson_clocks"));
}

TEST(Ecc, CostsGddrButNotHbm) {
  Evidence e = sustained_on("L4", "memory.copy", Metric::memory_copy, 2040);
  e.ecc = false;
  EXPECT_FALSE(ecc(e));
  e.ecc.reset();  // a server's is on as it is sold
  EXPECT_DOUBLE_EQ(ecc(e)->kept, 0.87);
  e.board = find_board("H100 SXM");
  EXPECT_FALSE(ecc(e));
}

TEST(LinkRule, NarrowerThanItsSlotIsDegradedAndANarrowSlotIsNot) {
  Evidence e = sustained_on("RTX 4090", "pcie.h2d", Metric::pcie_h2d, 2520);
  e.settings.max_link = e.conditions.link = Link{4, 16};
  EXPECT_FALSE(link(e));
  e.conditions.link = Link{4, 4};
  EXPECT_FALSE(link(e)->degraded);  // the slot is unknown
  EXPECT_DOUBLE_EQ(link(e)->recoverable, 0.75);
  e.settings.slot_lanes = 4;
  EXPECT_FALSE(link(e)->degraded);
  e.settings.slot_lanes = 16;
  EXPECT_TRUE(link(e)->degraded);
}

TEST(LinkRule, SmallServerBoardsAndLaptopsAreOftenWiredNarrow) {
  Evidence e = sustained_on("Tesla T4", "pcie.h2d", Metric::pcie_h2d, 1590);
  e.settings.max_link = Link{3, 16};
  e.conditions.link = Link{3, 8};
  EXPECT_FALSE(link(e)->degraded);
  e.board = find_board("RTX 3060 Laptop");
  e.settings.slot_lanes = 16;
  EXPECT_FALSE(link(e)->degraded);
  EXPECT_EQ(link(e)->recoverable, 0);
}

TEST(LinkRule, StayingAtTheIdleSpeedIsAFault) {
  Evidence e = sustained_on("H100 PCIe", "pcie.h2d", Metric::pcie_h2d, 1755);
  e.settings.max_link = Link{5, 16};
  e.conditions.link = Link{1, 16};
  EXPECT_TRUE(link(e)->degraded);
  e.board = find_board("RTX 4090 Laptop");
  EXPECT_THAT(link(e)->advice, HasSubstr("Mains power"));
}

TEST(Clock, ALowOneIsNotHealthyOnTheWordOfAFlagThatThePowerContradicts) {
  Evidence e = sustained_on("H100 SXM", "fp32", Metric::fp32, 1400);
  e.conditions = {.power_w = 250, .power_limit_w = 700, .reasons = static_cast<std::uint64_t>(Reason::power_cap)};
  EXPECT_EQ(clock_cause(e)->cause, Cause::clock);
  EXPECT_TRUE(clock_cause(e)->inconclusive);
  e.clock_mhz = 1900;
  EXPECT_FALSE(clock_cause(e)->inconclusive);
}

TEST(Clock, ALaptopFarBelowItsRangeIsSavingPower) {
  Evidence e = sustained_on("RTX 4060 Laptop", "fp32", Metric::fp32, 1600);
  e.conditions = {.power_w = 20, .power_limit_w = 60, .reasons = 0};
  EXPECT_EQ(clock_cause(e)->recoverable, 0);
  e.clock_mhz = 600;
  EXPECT_THAT(clock_cause(e)->advice, HasSubstr("Mains power"));
}

TEST(Clock, ALowBurstIsInconclusiveUnlessTheLimitWasLowered) {
  Evidence e = capped_h100(1100);
  e.sustained = false;
  EXPECT_TRUE(clock_cause(e)->inconclusive);
  e.conditions.power_limit_w = 350;
  EXPECT_THAT(power_cap(e)->advice, HasSubstr("-pl 700"));
}

TEST(PowerCap, ADesktopBoardStaysNearItsBaseClock) {
  Evidence e = sustained_on("RTX 4090", "tensor.bf16", Metric::tensor_bf16, 700);
  e.conditions.power_w = e.conditions.power_limit_w = 450;
  EXPECT_TRUE(clock_cause(e)->degraded);
}

TEST(MemoryClock, TheUsualDropUnderCudaAndASlowerVariantAreNotSettings) {
  Evidence e = sustained_on("RTX A6000", "memory.read", Metric::memory_read, 1800);
  e.conditions.memory_clock_mhz = 7600;
  EXPECT_EQ(memory_clock(e)->recoverable, 0);
  e.conditions.memory_clock_mhz = e.highest_memory_clock_mhz = 5500;
  EXPECT_EQ(memory_clock(e)->recoverable, 0);
}

TEST(SharedDevice, IsSizedByTheProbeNotByTheProcessCount) {
  Evidence e = capped_h100(1500);
  e.conditions.other_processes = 2;
  e.time_share = 1;
  EXPECT_FALSE(shared_device(e));
  e.time_share = 0.48;
  EXPECT_DOUBLE_EQ(shared_device(e)->kept, 0.48);
}

}  // namespace truepeak::core::rules
