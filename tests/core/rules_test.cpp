#include "core/rules/rules.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/models/timing.hpp"
#include "core/rules/faults.hpp"
#include "support/evidence.hpp"

namespace truepeak::core::rules {

using testing::HasSubstr;

namespace {

bool finds(const Evidence& e, Cause cause) { return std::ranges::count(findings_of(e), cause, &Finding::cause) > 0; }

// The first with this cause. The test fails if there is none.
Finding found(const Evidence& e, Cause cause) {
  for (const Finding& finding : findings_of(e)) {
    if (finding.cause == cause) return finding;
  }
  throw std::logic_error("no rule found " + std::string(id_of(cause)));
}

}  // namespace

TEST(Causes, EachIsInTheManual) {
  std::ostringstream manual;
  for (const auto& page : std::filesystem::recursive_directory_iterator(PROJECT_ROOT "/docs")) {
    if (page.path().extension() == ".md") manual << std::ifstream(page.path()).rdbuf();
  }
  const std::string text = manual.str();
  for (const CauseRow& row : causes)
    EXPECT_NE(text.find("`" + std::string(row.id) + "`"), std::string::npos) << "docs/causes.md lacks " << row.id;
}

TEST(Causes, EachIdLeadsBackToItsCause) {
  for (const CauseRow& row : causes) EXPECT_EQ(from_id<Cause>(row.id), row.cause) << row.id;
}

TEST(PowerCap, CostsTheShareOfTheClockThatItTook) {
  const Finding finding = found(capped_h100(1372.5), Cause::power_cap);
  EXPECT_DOUBLE_EQ(finding.kept, 0.75);
  EXPECT_EQ(finding.recoverable, 0);
  EXPECT_FALSE(finding.degraded);
  EXPECT_THAT(finding.evidence, HasSubstr("699 of 700 W"));
}

TEST(PowerCap, IsSilentWithoutALossOrAClock) {
  Evidence e = capped_h100(1830);
  EXPECT_FALSE(finds(e, Cause::power_cap));
  e.clock_mhz.reset();
  EXPECT_FALSE(finds(e, Cause::power_cap));
}

TEST(PowerCap, DistrustsAFlagFarBelowTheLimitOrInABurst) {
  Evidence e = capped_h100(1700);
  e.conditions.power_w = 265;
  EXPECT_FALSE(finds(e, Cause::power_cap));
  e = capped_h100(1700);
  e.sustained = false;
  EXPECT_FALSE(finds(e, Cause::power_cap));
}

TEST(PowerCap, OnlyALoweredLimitIsTheUsersToChange) {
  Evidence e = capped_h100(1000);
  e.conditions.power_w = e.conditions.power_limit_w = 448;
  EXPECT_NEAR(found(e, Cause::power_cap).recoverable, 0.2, 1e-9);
  EXPECT_THAT(found(e, Cause::power_cap).advice, HasSubstr("nvidia-smi -pl 700"));
  EXPECT_FALSE(clock_cause(e).value().degraded);
}

TEST(PowerCap, AClockFarBelowHealthyBoardsIsDegraded) { EXPECT_TRUE(clock_cause(capped_h100(800)).value().degraded); }

TEST(PowerCap, ASmallBoardMayFallFar) {
  Evidence e = sustained_on("Tesla T4", "gemm.fp16", Metric::tensor_fp16, 525);
  e.conditions.power_w = e.conditions.power_limit_w = 70;
  EXPECT_FALSE(clock_cause(e).value().degraded);
}

TEST(Thermal, NeedsMoreThanTheFlagWhileThePowerCapHolds) {
  Evidence e = capped_h100(1372.5);
  flag(e, Reason::software_thermal);
  EXPECT_FALSE(finds(e, Cause::thermal));
  e.conditions.power_w = 500;
  EXPECT_FALSE(finds(e, Cause::thermal));
  e.conditions.thermal_margin_c = 0;
  EXPECT_DOUBLE_EQ(found(e, Cause::thermal).recoverable, 0.25);
}

TEST(HardwareSlowdown, IsDegradedWhereItCostsMuchOrNamesItsTrigger) {
  Evidence e = capped_h100(1800);
  EXPECT_FALSE(finds(e, Cause::hardware_slowdown));
  flag(e, Reason::hardware_slowdown);
  EXPECT_FALSE(found(e, Cause::hardware_slowdown).degraded);
  e.clock_mhz = 495;
  EXPECT_TRUE(found(e, Cause::hardware_slowdown).degraded);
  e.clock_mhz = 1800;
  flag(e, Reason::power_brake);
  EXPECT_TRUE(found(e, Cause::hardware_slowdown).degraded);
  EXPECT_THAT(found(e, Cause::hardware_slowdown).advice, HasSubstr("power supply"));
}

TEST(ClockSetting, IsTheUsersToChange) {
  Evidence e = sustained_on("H100 SXM", "fp32", Metric::fp32, 990);
  EXPECT_FALSE(finds(e, Cause::clock_setting));
  flag(e, Reason::clock_setting);
  EXPECT_DOUBLE_EQ(found(e, Cause::clock_setting).recoverable, 0.5);
}

TEST(Clock, AboveTheRatingIsAStepUp) {
  EXPECT_NEAR(found(sustained_on("RTX 4090", "fp32", Metric::fp32, 2772), Cause::clock).kept, 1.1, 1e-9);
}

TEST(Clock, LowWithPowerToSpareIsDegradedButNotInABurst) {
  Evidence e = capped_h100(1400);
  e.conditions.reasons = 0;
  e.conditions.power_w = 300;
  EXPECT_TRUE(clock_cause(e).value().degraded);
  e.sustained = false;
  EXPECT_FALSE(clock_cause(e).value().degraded);
  e.clock_mhz = 345;
  EXPECT_TRUE(clock_cause(e).value().degraded);
}

TEST(Clock, DoesNotSetThePaceOfMemory) {
  EXPECT_FALSE(finds(sustained_on("H100 SXM", "memory.read", Metric::memory_read, 1500), Cause::clock));
}

TEST(MemoryClock, ScalesTheBandwidth) {
  Evidence e = sustained_on("RTX 4090", "memory.read", Metric::memory_read, 2520);
  e.conditions.memory_clock_mhz = 10501;
  EXPECT_FALSE(finds(e, Cause::memory_clock));
  e.conditions.memory_clock_mhz = 5250;
  EXPECT_DOUBLE_EQ(found(e, Cause::memory_clock).kept, 0.5);
  e.board = find_board("Jetson Orin NX 16GB");
  e.conditions.memory_clock_mhz = 1600;
  EXPECT_DOUBLE_EQ(found(e, Cause::memory_clock).kept, 0.5);
  EXPECT_THAT(found(e, Cause::memory_clock).advice, HasSubstr("jetson_clocks"));
}

TEST(Ecc, CostsGddrButNotHbm) {
  Evidence e = sustained_on("L4", "memory.copy", Metric::memory_copy, 2040);
  e.ecc = false;
  EXPECT_FALSE(finds(e, Cause::ecc));
  e.ecc.reset();  // a server's is on as it is sold
  EXPECT_DOUBLE_EQ(found(e, Cause::ecc).kept, 0.87);
  e.board = find_board("H100 SXM");
  EXPECT_FALSE(finds(e, Cause::ecc));
}

TEST(LinkRule, NarrowerThanItsSlotIsDegradedAndANarrowSlotIsNot) {
  Evidence e = sustained_on("RTX 4090", "pcie.h2d", Metric::pcie_h2d, 2520);
  e.settings.max_link = e.conditions.link = Link{4, 16};
  EXPECT_FALSE(finds(e, Cause::link));
  e.conditions.link = Link{4, 4};
  EXPECT_FALSE(found(e, Cause::link).degraded);  // the slot is unknown
  EXPECT_DOUBLE_EQ(found(e, Cause::link).recoverable, 0.75);
  e.settings.slot_lanes = 4;
  EXPECT_FALSE(found(e, Cause::link).degraded);
  e.settings.slot_lanes = 16;
  EXPECT_TRUE(found(e, Cause::link).degraded);
}

TEST(LinkRule, SmallServerBoardsAndLaptopsAreOftenWiredNarrow) {
  Evidence e = sustained_on("Tesla T4", "pcie.h2d", Metric::pcie_h2d, 1590);
  e.settings.max_link = Link{3, 16};
  e.conditions.link = Link{3, 8};
  EXPECT_FALSE(found(e, Cause::link).degraded);
  e.board = find_board("RTX 3060 Laptop");
  e.settings.slot_lanes = 16;
  EXPECT_FALSE(found(e, Cause::link).degraded);
  EXPECT_EQ(found(e, Cause::link).recoverable, 0);
}

TEST(LinkRule, StayingAtTheIdleSpeedIsAFault) {
  Evidence e = sustained_on("H100 PCIe", "pcie.h2d", Metric::pcie_h2d, 1755);
  e.settings.max_link = Link{5, 16};
  e.conditions.link = Link{1, 16};
  EXPECT_TRUE(found(e, Cause::link).degraded);
  e.board = find_board("RTX 4090 Laptop");
  EXPECT_THAT(found(e, Cause::link).advice, HasSubstr("Mains power"));
}

TEST(Clock, ALowOneIsNotHealthyOnTheWordOfAFlagThatThePowerContradicts) {
  Evidence e = sustained_on("H100 SXM", "fp32", Metric::fp32, 1400);
  e.conditions = {.power_w = 250, .power_limit_w = 700, .reasons = static_cast<std::uint64_t>(Reason::power_cap)};
  EXPECT_EQ(clock_cause(e).value().cause, Cause::clock);
  EXPECT_TRUE(clock_cause(e).value().inconclusive);
  e.clock_mhz = 1900;
  EXPECT_FALSE(clock_cause(e).value().inconclusive);
}

TEST(Clock, ALaptopFarBelowItsRangeIsSavingPower) {
  Evidence e = sustained_on("RTX 4060 Laptop", "fp32", Metric::fp32, 1600);
  e.conditions = {.power_w = 20, .power_limit_w = 60, .reasons = 0};
  EXPECT_EQ(clock_cause(e).value().recoverable, 0);
  e.clock_mhz = 600;
  EXPECT_THAT(clock_cause(e).value().advice, HasSubstr("Mains power"));
}

TEST(Clock, ALowBurstIsInconclusiveUnlessTheLimitWasLowered) {
  Evidence e = capped_h100(1100);
  e.sustained = false;
  EXPECT_TRUE(clock_cause(e).value().inconclusive);
  e.conditions.power_limit_w = 350;
  EXPECT_THAT(found(e, Cause::power_cap).advice, HasSubstr("-pl 700"));
}

TEST(PowerCap, ADesktopBoardStaysNearItsBaseClock) {
  Evidence e = sustained_on("RTX 4090", "tensor.bf16", Metric::tensor_bf16, 700);
  e.conditions.power_w = e.conditions.power_limit_w = 450;
  EXPECT_TRUE(clock_cause(e).value().degraded);
}

TEST(MemoryClock, TheUsualDropUnderCudaAndASlowerVariantAreNotSettings) {
  Evidence e = sustained_on("RTX A6000", "memory.read", Metric::memory_read, 1800);
  e.conditions.memory_clock_mhz = 7600;
  EXPECT_EQ(found(e, Cause::memory_clock).recoverable, 0);
  e.conditions.memory_clock_mhz = e.highest_memory_clock_mhz = 5500;
  EXPECT_EQ(found(e, Cause::memory_clock).recoverable, 0);
}

TEST(SharedDevice, IsSizedByTheProbeNotByTheProcessCount) {
  Evidence e = capped_h100(1500);
  e.conditions.other_processes = 2;
  e.time_share = 1;
  EXPECT_FALSE(finds(e, Cause::shared_device));
  e.time_share = 0.48;
  EXPECT_DOUBLE_EQ(found(e, Cause::shared_device).kept, 0.48);
}

TEST(Heat, IsPastALimitOnlyByAMarginThatTheBoardGave) {
  Evidence e = sustained_on("RTX 4090", "fp32", Metric::fp32, 600);
  e.reported = e.any_work = true;
  e.conditions = {.power_w = 449, .power_limit_w = 450, .temperature_c = 91};
  using testing::Contains;
  using testing::Field;
  const auto says = [](const char* words) { return Contains(Field(&Concern::advice, HasSubstr(words))); };
  EXPECT_THAT(hardware_concerns(e, {}), says("at 91 C"));
  EXPECT_THAT(hardware_concerns(e, {}), testing::Not(says("its limit")));
  e.conditions.thermal_margin_c = -4;
  EXPECT_THAT(hardware_concerns(e, {}), says(" 4 C past its limit"));
}

TEST(Stages, RunFromTheClockToTheCall) {
  Evidence e = capped_h100(1500, "gemm.bf16");
  e.time_share = 0.5;
  e.work.shape = Shape{1000, 1001, 1000};
  e.timing = timing_of(e.board, e.metric, e.work, 1500, 1);
  std::vector<Cause> order;
  for (const Finding& finding : findings_of(e)) order.push_back(finding.cause);
  EXPECT_THAT(order, testing::ElementsAre(Cause::power_cap, Cause::shared_device, Cause::practical_ceiling,
                                          Cause::quantization, Cause::alignment, Cause::launch_overhead));
}

}  // namespace truepeak::core::rules
