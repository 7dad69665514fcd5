// A cause needs evidence beside the curve, so most tests show one curve with that evidence and without.

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <map>

#include "core/base/errors.hpp"
#include "core/subjects/sweep/plan.hpp"
#include "core/subjects/sweep/swept.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Device swept_gpu(std::uint64_t memory_bytes = std::uint64_t{80} << 30U) {
  return {.name = "NVIDIA H100 80GB HBM3",
          .gpu = GpuFacts{.capability = "9.0", .sms = 132, .memory_bytes = memory_bytes, .l2_bytes = 50U << 20U}};
}

Device swept_cpu() { return {.name = "CPU", .backend = Backend::cpu, .cpu = CpuFacts{.cores = 2}}; }

struct MadeUpSweep {
  std::string id;
  std::optional<Metric> metric;
  std::vector<double> values;
  std::function<double(double)> rate;
  std::function<Details(double)> details = [](double) { return Details{}; };
  std::function<double(double)> time_share = [](double) { return 1.0; };
  Sweep sweep{};
  Device device = swept_gpu();
  Params params;

  [[nodiscard]] std::vector<Cliff> cliffs() const {
    DeviceRun run{{.device = device}};
    Sweep swept = sweep;
    swept.values = values;
    for (const double value : values) {
      const Window burst{.samples = {{1, rate(value), 1700}}, .time_share = time_share(value)};
      run.results.push_back({.id = id,
                             .params = params,
                             .metric = metric,
                             .outcome = Measured{.burst = burst, .details = details(value)}});
    }
    explain_sweep(run, swept);
    return swept.cliffs;
  }

  [[nodiscard]] std::vector<std::string_view> mechanisms() const {
    std::vector<std::string_view> ids;
    for (const Cliff& cliff : cliffs()) ids.push_back(id_of(cliff.mechanism));
    return ids;
  }
};

std::vector<double> doubling_values(double first, double last, double per_doubling = 1) {
  std::vector<double> values;
  for (int step = 0; first * std::exp2(step / per_doubling) <= last; ++step)
    values.push_back(first * std::exp2(step / per_doubling));
  return values;
}

std::function<double(double)> step_at(double last_before, double before, double after) {
  return [=](double at) { return at <= last_before ? before : after; };
}

TEST(SweepCauses, AFallLeavesL2OnlyNearItsSize) {
  MadeUpSweep made{"memory.read", Metric::memory_read, doubling_values(mebibyte, gibibyte, 4),
                   step_at(28 * mebibyte, 6e12, 3e12)};
  made.sweep.caches = {{"L2", 50U << 20U}};
  EXPECT_THAT(made.mechanisms(), ElementsAre("leaves-cache"));
  EXPECT_THAT(made.cliffs().front().evidence, HasSubstr("partitions"));
  made.device.gpu.value().capability = "8.9";
  EXPECT_THAT(made.cliffs().front().evidence, testing::Not(HasSubstr("partitions")));
  for (const double elsewhere : {8 * mebibyte, 200 * mebibyte}) {
    made.rate = step_at(elsewhere, 6e12, 3e12);
    EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
  }
}

TEST(SweepCauses, ACopyFillsTheCacheWithTwoBuffers) {
  MadeUpSweep made{"memory.copy", Metric::memory_copy, doubling_values(mebibyte, gibibyte, 4),
                   step_at(14 * mebibyte, 6e12, 3e12)};
  made.sweep.caches = {{"L2", 50U << 20U}};
  EXPECT_THAT(made.mechanisms(), ElementsAre("leaves-cache"));
  made.id = "memory.read";
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
}

TEST(SweepCauses, EachLevelOfACpuIsACliff) {
  MadeUpSweep made{
      "memory.read", Metric::memory_read, doubling_values(8192, gibibyte, 2), [](double bytes) {
        return bytes <= 65536 ? 400e9 : bytes <= 2 * mebibyte ? 150e9 : bytes <= 32 * mebibyte ? 50e9 : 20e9;
      }};
  made.device = swept_cpu();
  made.sweep.caches = {{"L1", 65536}, {"L2", 2U << 20U}, {"L3", 32U << 20U}};
  const auto names = [](const char* cache) { return testing::Field(&Cliff::title, HasSubstr(cache)); };
  EXPECT_THAT(made.cliffs(), ElementsAre(names("L1"), names("L2"), names("L3")));
}

TEST(SweepCauses, ALatencyRises) {
  MadeUpSweep made{"latency.memory", std::nullopt, doubling_values(mebibyte, gibibyte, 2),
                   step_at(40 * mebibyte, 1 / 140e-9, 1 / 350e-9)};
  made.sweep.caches = {{"L2", 50U << 20U}};
  ASSERT_THAT(made.mechanisms(), ElementsAre("leaves-cache"));
  EXPECT_EQ(made.cliffs().front().kind, CliffKind::rise);
  EXPECT_NEAR(made.cliffs().front().after.value, 350e-9, 1e-12);
}

TEST(SweepCauses, AnotherProcessComesBeforeTheCache) {
  MadeUpSweep made{"memory.read", Metric::memory_read, doubling_values(mebibyte, gibibyte, 4),
                   step_at(40 * mebibyte, 3e12, 1.5e12)};
  made.sweep.caches = {{"L2", 50U << 20U}};
  made.time_share = step_at(40 * mebibyte, 1, 0.5);
  EXPECT_THAT(made.mechanisms(), ElementsAre("shared-device"));
}

TEST(SweepCauses, AKneeIsTheFixedCostOnlyIfAnEmptyCallTakesThatLong) {
  MadeUpSweep made{"pcie.h2d", Metric::pcie_h2d, doubling_values(256, 256 * mebibyte, 2),
                   [](double bytes) { return bytes / (4e-6 + bytes / 50e9); }};
  made.sweep.floor_seconds = 4e-6;
  ASSERT_THAT(made.mechanisms(), ElementsAre("fixed-cost"));
  EXPECT_NEAR(made.cliffs().front().position, 200e3, 4e3);
  made.sweep.floor_seconds = 0.5e-6;
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
}

TEST(SweepCauses, ATransformOutgrowsTheChipByItsSizeOrItsKernels) {
  MadeUpSweep made{"fft.1d", Metric::fp32, doubling_values(2, std::exp2(26)), [](double length) {
                     return 1e12 * std::log2(length) / (length <= 16384 ? 1 : length <= std::exp2(22) ? 2 : 3);
                   }};
  made.details = [](double length) {
    return Details{{"kernels", length <= 16384 ? 1 : length <= std::exp2(22) ? 2 : 3}};
  };
  ASSERT_THAT(made.mechanisms(), ElementsAre("outgrows-chip", "another-pass"));
  EXPECT_EQ(made.cliffs().front().position, 32768);
  made.details = [](double) { return Details{{"kernels", 1}}; };
  EXPECT_THAT(made.mechanisms(), ElementsAre("outgrows-chip", "unknown"));
}

TEST(SweepCauses, ATransformLeavesACoresCacheOnlyIfEachCoreHasOne) {
  MadeUpSweep made{"fft.1d", Metric::fp32, doubling_values(2, std::exp2(22)), step_at(32768, 40e9, 20e9)};
  made.device = swept_cpu();
  made.sweep.caches = {{"L2", 2U << 20U}};
  made.params["batch"] = std::uint64_t{2};
  EXPECT_THAT(made.mechanisms(), ElementsAre("leaves-cache"));
  made.params["batch"] = std::uint64_t{1};
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
}

TEST(SweepCauses, AMultiplyIsExplainedByTheTileThatRan) {
  const auto with_tiles = [](double rows_before, double rows_after) {
    return [=](double side) {
      return Details{{"tile_m", side <= 2048 ? rows_before : rows_after}, {"tile_n", 256}, {"splits", 1}};
    };
  };
  MadeUpSweep made{"gemm.bf16", Metric::tensor_bf16, {2048, 2112}, step_at(2048, 700e12, 450e12), with_tiles(128, 128)};
  EXPECT_THAT(made.mechanisms(), ElementsAre("new-wave"));
  made.details = with_tiles(128, 192);
  made.rate = step_at(2048, 700e12, 300e12);
  EXPECT_THAT(made.mechanisms(), ElementsAre("other-kernel"));
  made.values = {1984, 2048};
  made.rate = step_at(1984, 700e12, 450e12);
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
  made.values = {2047, 2048};
  made.rate = step_at(2047, 700e12, 450e12);
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
  made.values = {1984, 1985};
  made.rate = step_at(1984, 700e12, 450e12);
  EXPECT_THAT(made.mechanisms(), ElementsAre("narrow-rows"));
}

TEST(SweepCauses, IdleLanesAreOneSawtooth) {
  MadeUpSweep made{"memory.read", Metric::memory_read, {}, [](double block) {
                     return 3e12 * (std::fmod(block, 32) == 0 ? 1 : 0.9);
                   }};
  for (int block = 1; block <= 1024; ++block) made.values.push_back(block);
  made.sweep.axis = Axis::block;
  ASSERT_THAT(made.mechanisms(), ElementsAre("partial-warp"));
  EXPECT_EQ(made.cliffs().front().teeth.size(), 32U);
  made.rate = step_at(700, 3e12, 2e12);
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
}

TEST(SweepCauses, AWarpIsNotBlamedIfTheSweepEndsBeforeItIsFull) {
  MadeUpSweep made{"memory.read", Metric::memory_read, {}, step_at(64, 3e12, 2e12)};
  for (int block = 33; block <= 90; ++block) made.values.push_back(block);
  made.sweep.axis = Axis::block;
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
}

// Under the sanitizers, this also shows that no rule reads past either end.
RC_GTEST_PROP(SweepCauses, TheCliffsOfAnyStretchOfAnyCurveLieWithinIt, ()) {
  const auto below = [](int count) { return static_cast<std::size_t>(any_between(0, count - 0.01)); };
  const std::tuple<const char*, Metric, Axis> kinds[] = {{"memory.read", Metric::memory_read, Axis::block},
                                                         {"memory.read", Metric::memory_read, Axis::size},
                                                         {"gemm.bf16", Metric::tensor_bf16, Axis::size},
                                                         {"fft.1d", Metric::fp32, Axis::size},
                                                         {"fp32", Metric::fp32, Axis::intensity}};
  const auto& [id, metric, axis] = kinds[below(std::size(kinds))];
  std::map<double, double> rates;
  MadeUpSweep made{id, metric, {}, [&](double at) { return rates.at(at); }};
  made.sweep.axis = axis;
  const std::size_t first = 1 + below(100);
  const std::size_t end = first + 1 + below(80);
  double level = 1e12;
  for (std::size_t at = first; at < end; ++at) {
    if (below(12) == 0) level *= any_between(0.3, 2);
    rates[made.values.emplace_back(at)] = level;
  }
  for (const Cliff& cliff : made.cliffs()) {
    RC_ASSERT(rates.contains(cliff.before.at) && rates.contains(cliff.after.at));
    RC_ASSERT(cliff.position >= made.values.front() && cliff.position <= made.values.back());
  }
}

TEST(SweepCauses, ARidgeNeedsBothSidesAndTheMemorysRate) {
  const auto roofline = [](double bandwidth) { return [=](double at) { return std::min(at * bandwidth, 60e12); }; };
  MadeUpSweep made{"fp32", Metric::fp32, doubling_values(0.5, 512, 2), roofline(3e12)};
  made.sweep.axis = Axis::intensity;
  ASSERT_THAT(made.mechanisms(), ElementsAre("ridge"));
  EXPECT_NEAR(made.cliffs().front().position, 20, 1e-6);
  made.rate = roofline(1e12);
  EXPECT_THAT(made.mechanisms(), ElementsAre("unknown"));
  made.values = doubling_values(0.5, 16);
  EXPECT_THAT(made.mechanisms(), ElementsAre());
}

TEST(SweepCauses, ValuesOutOfOrderAreRefused) {
  const MadeUpSweep made{"memory.read", Metric::memory_read, {2, 1}, step_at(1, 1, 1)};
  EXPECT_THROW(static_cast<void>(made.cliffs()), BadInput);
}

TEST(SweepPlan, BuffersFitASmallBoard) {
  const std::vector<Cache> caches{{"L2", 50U << 20U}};
  const SweepTopic topic{"memory.copy", Subject::buffer, Metric::memory_copy};
  EXPECT_EQ(sweep_values(topic, {}, swept_gpu(), caches).back(), 512 * mebibyte);
  EXPECT_EQ(sweep_values(topic, {}, swept_gpu(1U << 30U), caches).back(), 128 * mebibyte);
}

TEST(SweepPlan, TransformsArePowersOfTwo) {
  EXPECT_EQ(sweep_values({"fft.1d", Subject::transform, Metric::fp32}, {}, swept_gpu(), {}),
            doubling_values(2, std::exp2(26)));
  EXPECT_EQ(sweep_values({"fft.2d", Subject::transform, Metric::fp32}, {}, swept_gpu(), {}), doubling_values(2, 8192));
}

}  // namespace
}  // namespace truepeak::core
