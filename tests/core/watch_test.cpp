#include <gmock/gmock.h>

#include "core/subjects/watch/diagnosis.hpp"
#include "core/subjects/watch/multiply_costs.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

using Signals = std::map<Signal, double>;

const Device watched_h100{.name = "NVIDIA H100 80GB HBM3",
                          .gpu = GpuFacts{.capability = "9.0", .sms = 132, .memory_bytes = std::uint64_t{79} << 30U},
                          .settings = {.default_power_limit_w = 700, .max_link = Link{5, 16}}};

// A large multiply on a healthy board, with these changes.
Signals multiplying(Signals changes = {}) {
  using enum Signal;
  changes.insert({{kernels, 1},
                  {sms, 0.97},
                  {occupancy, 0.14},
                  {tensor, 0.94},
                  {dram, 0.2},
                  {clock_mhz, 1372.5},
                  {power_w, 699},
                  {power_limit_w, 700},
                  {temperature_c, 60},
                  {power_cap, 1},
                  {processes, 1},
                  {turn_seconds, 0.0025},
                  {link_generation, 5},
                  {link_lanes, 16},
                  {memory_used_bytes, 1e10}});
  return changes;
}

Signals resting() {
  using enum Signal;
  return multiplying({{kernels, 0},
                      {sms, 0},
                      {tensor, 0},
                      {dram, 0},
                      {clock_mhz, 345},
                      {power_w, 70},
                      {power_cap, 0},
                      {turn_seconds, 0.0005}});
}

// So many seconds of each.
WatchedGpu phases(std::initializer_list<std::pair<double, Signals>> list) {
  WatchedGpu gpu{{.device = watched_h100}};
  for (const auto& [seconds, signals] : list) {
    for (int quarter = 0; quarter < 4 * seconds; ++quarter) {
      Interval& interval = gpu.timeline.emplace_back(Interval{0.25 * static_cast<double>(gpu.timeline.size()), 0.25});
      for (const auto& [signal, value] : signals) interval[signal] = value;
    }
  }
  return gpu;
}

Diagnosis diagnosis_of(std::initializer_list<std::pair<double, Signals>> list) { return diagnose(phases(list)); }

double change_by(const Diagnosis& diagnosis, Cause cause) {
  const auto step = std::ranges::find(diagnosis.ledger.steps, cause, &Step::cause);
  return step == diagnosis.ledger.steps.end() ? 0 : step->change();
}

Signals scaled(Signals signals, double busy) {
  for (const Signal signal : {Signal::kernels, Signal::sms, Signal::tensor, Signal::dram}) signals[signal] *= busy;
  return signals;
}

std::optional<int> straggler_of(const std::vector<WatchedGpu>& gpus, bool one_command = true) {
  WatchRun run;
  if (one_command) run.command.emplace();
  for (const WatchedGpu& gpu : gpus) {
    run.devices.push_back(gpu);
    run.devices.back().device.gpu.value().ordinal = static_cast<int>(run.devices.size()) - 1;
  }
  explain_watch(run);
  return run.straggler ? std::optional(run.straggler->ordinal) : std::nullopt;
}

std::optional<int> straggler_among(std::initializer_list<Signals> loads, bool one_command = true) {
  std::vector<WatchedGpu> gpus;
  for (const Signals& signals : loads) gpus.push_back(phases({{2, signals}}));
  return straggler_of(gpus, one_command);
}

const Signals streaming = multiplying({{Signal::tensor, 0},
                                       {Signal::dram, 0.9},
                                       {Signal::occupancy, 0.8},
                                       {Signal::clock_mhz, 1980},
                                       {Signal::power_cap, 0}});

TEST(Watch, ASlowPhaseCountsWhereverItLies) {
  const Signals starved = scaled(multiplying(), 0.25);
  for (const Diagnosis& diagnosis :
       {diagnosis_of({{12, starved}, {8, multiplying()}}), diagnosis_of({{8, multiplying()}, {12, starved}})}) {
    EXPECT_EQ(diagnosis.bottleneck, Bottleneck::host);
    EXPECT_NEAR(change_by(diagnosis, Cause::host_wait), -0.45, 1e-9);
  }
}

TEST(Watch, APhaseIsNamedWhereTheMeansMixUnits) {
  const Signals misaligned = multiplying({{Signal::tensor, 0.25}, {Signal::dram, 0.06}, {Signal::clock_mhz, 1830}});
  const Diagnosis diagnosis = diagnosis_of({{8, misaligned}, {2, streaming}});
  EXPECT_EQ(diagnosis.bottleneck, Bottleneck::slow_multiplies);
  EXPECT_THAT(diagnosis.summary, testing::HasSubstr("80%"));
}

TEST(Watch, HiddenCopiesAndLightNvlinkTrafficAreNoBottleneck) {
  EXPECT_EQ(diagnosis_of({{4, multiplying({{Signal::pcie_in, 45e9}})}}).ledger.verdict, Verdict::healthy);
  Signals decoding = streaming;
  decoding[Signal::sms] = 0.7;
  decoding[Signal::dram] = 0.57;
  decoding[Signal::nvlink_in] = 3e9;
  const Diagnosis diagnosis = diagnosis_of({{4, decoding}});
  EXPECT_EQ(diagnosis.bottleneck, Bottleneck::memory);
  EXPECT_EQ(diagnosis.ledger.candidates.at(0).cause, Cause::communication);
}

TEST(Straggler, IsOneThatStoppedOnlyIfTheOthersSpin) {
  const WatchedGpu stopped = phases({{2, multiplying()}, {6, resting()}});
  const WatchedGpu spinning = phases(
      {{2, multiplying()}, {6, multiplying({{Signal::sms, 0.15}, {Signal::tensor, 0}, {Signal::clock_mhz, 1980}})}});
  EXPECT_EQ(straggler_of({spinning, stopped, spinning}), 1);
  EXPECT_EQ(straggler_of({phases({{8, multiplying()}}), stopped, phases({{8, multiplying()}})}), std::nullopt);
}

TEST(Straggler, NeedsTheSameWorkAndTheSameKindOfClock) {
  EXPECT_EQ(straggler_among({multiplying(), streaming}), std::nullopt);
  const Signals measured = multiplying({{Signal::reported_clock_mhz, 1500}});
  Signals only_reported = measured;
  only_reported.erase(Signal::clock_mhz);
  EXPECT_EQ(straggler_among({measured, only_reported}), std::nullopt);
}

TEST(Watch, StartUpAndExitAreNoWaitingButAPauseIs) {
  const Diagnosis steady = diagnosis_of({{6, resting()}, {4, multiplying()}, {1, resting()}});
  EXPECT_EQ(steady.bottleneck, Bottleneck::tensor);
  EXPECT_EQ(steady.ledger.verdict, Verdict::healthy);
  EXPECT_EQ(steady.working.start, 6);
  EXPECT_NEAR(change_by(steady, Cause::power_cap), -0.25, 1e-9);

  const Diagnosis pausing = diagnosis_of({{2, multiplying()}, {4, resting()}, {2, multiplying()}});
  EXPECT_EQ(pausing.bottleneck, Bottleneck::host);
  EXPECT_NEAR(change_by(pausing, Cause::host_wait), -0.5, 1e-9);
  EXPECT_NEAR(change_by(pausing, Cause::power_cap), -0.25, 1e-9);  // the idle clock costs nothing
}

TEST(Watch, APreludeIsLeftOutButALoopOfBurstsIsNot) {
  const Diagnosis model =
      diagnosis_of({{0.25, multiplying()}, {5, resting()}, {4, multiplying()}, {9, resting()}, {0.25, multiplying()}});
  EXPECT_EQ(model.bottleneck, Bottleneck::tensor);
  EXPECT_THAT(model.ledger.advice, testing::Contains(testing::HasSubstr("4.00 s of 18.5 s")));
  const Diagnosis bursts = diagnosis_of(
      {{0.25, multiplying()}, {5, resting()}, {0.25, multiplying()}, {5, resting()}, {0.25, multiplying()}});
  EXPECT_EQ(bursts.bottleneck, Bottleneck::host);
}

TEST(Watch, EachThrottleReasonGetsItsTimeAndItsLoss) {
  const Signals hot = multiplying({{Signal::clock_mhz, 1098},
                                   {Signal::power_w, 450},
                                   {Signal::power_cap, 0},
                                   {Signal::thermal, 1},
                                   {Signal::temperature_c, 87}});
  const Diagnosis diagnosis = diagnosis_of({{2, multiplying()}, {6, hot}});
  EXPECT_EQ(diagnosis.bottleneck, Bottleneck::throttled);
  EXPECT_EQ(diagnosis.ledger.verdict, Verdict::limited);
  ASSERT_EQ(diagnosis.throttling.size(), 2U);
  EXPECT_EQ(diagnosis.throttling[0].reason, Signal::thermal);
  EXPECT_NEAR(diagnosis.throttling[0].seconds, 6, 1e-9);
  EXPECT_NEAR(diagnosis.throttling[0].speed_lost, 0.75 * 0.4, 1e-9);
  EXPECT_NEAR(diagnosis.throttling[1].speed_lost, 0.25 * 0.25, 1e-9);
  EXPECT_NEAR((1 + change_by(diagnosis, Cause::power_cap)) * (1 + change_by(diagnosis, Cause::thermal)),
              1 - 0.3 - 0.0625, 1e-9);
}

TEST(Watch, ALoweredPowerLimitIsTheUsersToWinBack) {
  const Diagnosis diagnosis = diagnosis_of(
      {{4, multiplying({{Signal::clock_mhz, 1000}, {Signal::power_w, 350}, {Signal::power_limit_w, 350}})}});
  EXPECT_EQ(diagnosis.bottleneck, Bottleneck::throttled);
  EXPECT_THAT(diagnosis.ledger.advice, testing::Contains(testing::HasSubstr("nvidia-smi -pl 700")));
}

TEST(Watch, ABrakeIsSuspectButAFlickerIsNot) {
  Signals slowed = multiplying(
      {{Signal::clock_mhz, 500}, {Signal::power_w, 250}, {Signal::power_cap, 0}, {Signal::hardware_slowdown, 1}});
  EXPECT_EQ(diagnosis_of({{4, multiplying()}, {0.25, slowed}, {4, multiplying()}}).ledger.verdict, Verdict::healthy);
  slowed[Signal::power_brake] = 1;
  const Diagnosis braked = diagnosis_of({{20, multiplying()}, {1, slowed}, {20, multiplying()}});
  EXPECT_EQ(braked.ledger.verdict, Verdict::suspect);
  EXPECT_THAT(braked.summary, testing::HasSubstr("brake"));
}

TEST(Watch, ALowClockIsSuspectOnlyUnderFullLoad) {
  Signals slow = multiplying({{Signal::clock_mhz, 600}, {Signal::power_w, 200}, {Signal::power_cap, 0}});
  EXPECT_EQ(diagnosis_of({{4, slow}}).ledger.verdict, Verdict::suspect);
  slow = scaled(slow, 0.2);
  EXPECT_EQ(diagnosis_of({{4, slow}}).bottleneck, Bottleneck::host);
  EXPECT_EQ(diagnosis_of({{4, slow}}).ledger.verdict, Verdict::limited);
}

TEST(Watch, ASecondProcessSharesOnlyIfItWorks) {
  EXPECT_EQ(diagnosis_of({{4, multiplying({{Signal::processes, 2}})}}).ledger.verdict, Verdict::healthy);
  const Diagnosis three = diagnosis_of({{4, multiplying({{Signal::processes, 3}, {Signal::turn_seconds, 0.0071}})}});
  EXPECT_EQ(three.bottleneck, Bottleneck::shared);
  EXPECT_NEAR(change_by(three, Cause::shared_device), -2.0 / 3, 1e-9);
  const Diagnosis unlisted = diagnosis_of({{4, multiplying({{Signal::turn_seconds, 0.0048}})}});
  EXPECT_EQ(unlisted.ledger.verdict, Verdict::unknown);
  EXPECT_EQ(unlisted.ledger.candidates.at(0).cause, Cause::shared_device);
}

TEST(Watch, PinnedCopiesAreNotCalledPageable) {
  Signals copying = resting();
  copying[Signal::pcie_in] = 52e9;
  const Diagnosis diagnosis = diagnosis_of({{4, copying}});
  EXPECT_EQ(diagnosis.bottleneck, Bottleneck::transfers);
  EXPECT_THAT(diagnosis.ledger.candidates, testing::IsEmpty());
  copying[Signal::link_lanes] = 2;
  copying[Signal::pcie_in] = 6.5e9;
  EXPECT_THAT(diagnosis_of({{4, copying}}).summary, testing::HasSubstr("fills"));
}

TEST(Straggler, IsTheSlowTheStarvedOrTheOverloadedGpu) {
  const Signals waiting = multiplying({{Signal::sms, 0.6}, {Signal::tensor, 0.55}, {Signal::nvlink_in, 5e10}});
  EXPECT_EQ(straggler_among({multiplying(), multiplying({{Signal::clock_mhz, 1200}}), multiplying()}), 1);
  EXPECT_EQ(straggler_among(
                {waiting, waiting, multiplying({{Signal::kernels, 0.6}, {Signal::sms, 0.57}, {Signal::tensor, 0.55}})}),
            2);
  EXPECT_EQ(straggler_among({multiplying(), waiting}), 0);
}

TEST(Straggler, IsNobodyAmongHealthyBoardsOrUnrelatedJobs) {
  EXPECT_EQ(straggler_among({multiplying(), multiplying({{Signal::clock_mhz, 1330}}), multiplying(), resting()}),
            std::nullopt);
  EXPECT_EQ(straggler_among(
                {multiplying({{Signal::clock_mhz, 1980}, {Signal::memory_used_bytes, 5e10}}), multiplying()}, false),
            std::nullopt);
}

TEST(MultiplyCosts, TheGreatestLossComesFirstWithItsCause) {
  const auto calls = [](Shape shape, Metric metric, int alignment, std::uint64_t count) {
    return MultiplyCost{{.shape = shape, .metric = metric, .alignment_bytes = alignment, .calls = count}};
  };
  std::vector costs{
      calls({8448, 8192, 8192}, Metric::tensor_bf16, 128, 10000), calls({64, 64, 64}, Metric::tensor_bf16, 128, 1000),
      calls({4097, 4097, 4097}, Metric::tensor_bf16, 2, 100), calls({8192, 8192, 8192}, Metric::fp32, 128, 100),
      calls({512, 512, 512}, Metric::tensor_fp4, 128, 1)};
  price(costs, identify(watched_h100), 1500, 0);
  std::vector<std::optional<Cause>> causes;
  std::ranges::transform(costs, std::back_inserter(causes), &MultiplyCost::cause);
  EXPECT_THAT(causes, testing::ElementsAre(Cause::precision, Cause::alignment, Cause::launch_overhead, std::nullopt,
                                           std::nullopt));
  EXPECT_EQ(costs.back().seconds, 0);
}

TEST(Timeline, StaysSmallAndKeepsItsMeansAndPeaks) {
  Timeline timeline;
  constexpr int count = 20001;
  for (int index = 0; index < count; ++index) {
    Interval interval{0.25 * index, 0.25};
    interval[Signal::thermal] = index % 1000 == 7 ? 1 : 0;
    interval[Signal::memory_used_bytes] = index == 4321 ? 9 : 1;
    timeline.add(interval);
  }
  EXPECT_LE(timeline.intervals().size(), Timeline::most_intervals);
  EXPECT_EQ(timeline.intervals().at(1).start, 4);
  const Interval whole = merged(timeline.intervals());
  EXPECT_EQ(whole.seconds, 0.25 * count);
  EXPECT_NEAR(whole.or_zero(Signal::thermal) * count, 20, 1e-6);
  EXPECT_EQ(whole[Signal::memory_used_bytes], 9);
}

RC_GTEST_PROP(Watch, AnyTimelineGetsAChainOfPositiveSteps, ()) {
  WatchedGpu gpu = phases({{any_between(0, 3), multiplying()}});
  for (Interval& interval : gpu.timeline) {
    for (const auto& [reason, bit] : reason_signals) interval[reason] = any_between(0, 1) > 0.9 ? 1 : 0;
    for (auto& value : interval.values) {
      const double chance = any_between(0, 1);
      if (value && chance < 0.5)
        value = chance < 0.15 ? std::nullopt : std::optional(chance < 0.25 ? 0 : *value * any_between(0, 1));
    }
  }
  const Diagnosis diagnosis = diagnose(gpu);
  RC_ASSERT(!diagnosis.summary.empty() && diagnosis.ledger.candidates.size() <= 3U);
  double share = 1;
  for (const Step& step : diagnosis.ledger.steps) {
    RC_ASSERT(step.from == share && step.to > 0 && std::isfinite(step.to));
    share = step.to;
  }
  if (!diagnosis.ledger.steps.empty()) RC_ASSERT(diagnosis.ledger.steps.back().cause == Cause::unexplained);
}

}  // namespace
}  // namespace truepeak::core
