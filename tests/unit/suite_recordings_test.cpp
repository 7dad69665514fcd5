// The workloads and sweeps of a real H100, explained again by today's rules.

#include <gmock/gmock.h>

#include "core/base/errors.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "formats/json/json.hpp"
#include "report/summary/workload_summary.hpp"
#include "support/recording.hpp"

namespace truepeak::core {
namespace {

class Workloads : public testing::Test {
 protected:
  Result& named(const std::string& name) {
    const auto found = std::ranges::find_if(gpu.results, [&](const Result& each) {
      return (each.id + " " + report::problem_of(each.params)).starts_with(name);
    });
    return gpu.results.at(static_cast<std::size_t>(found - gpu.results.begin()));
  }

  void scale(Result& result, double factor) const {
    for (Sample& sample : std::get<Measured>(result.outcome).sustained.value().samples) sample.work *= factor;
    explain(gpu.device, result);
  }

  static double kept_by(const Result& result, Cause cause) {
    const auto step = std::ranges::find(result.ledger.value().steps, cause, &Step::cause);
    return step == result.ledger.value().steps.end() ? 1 : step->to / step->from;
  }

  core::BenchmarkRun run = recorded("h100-workloads");
  DeviceRun& gpu = run.devices.at(0);
};

TEST_F(Workloads, AreHealthyAndTheirStepsChainFromThePeakToTheResult) {
  EXPECT_EQ(verdict_of(gpu), Verdict::healthy);
  EXPECT_EQ(std::ranges::count_if(gpu.results, [](const Result& each) { return each.peak.has_value(); }), 27);
  for (const Result& result : gpu.results) {
    if (!result.peak) continue;
    double rate = *result.peak;
    for (const Step& step : result.ledger.value().steps)
      EXPECT_DOUBLE_EQ(step.from, std::exchange(rate, step.to)) << result.id;
    EXPECT_EQ(rate, main_figure(*result.measured(), result.unit()).value);
    EXPECT_EQ(result.ledger.value().unit, result.unit());
    EXPECT_LT(std::abs(result.ledger.value().steps.back().change()), result.id == "spmv" ? 0.2 : 0.1) << result.id;
  }
}

TEST_F(Workloads, AreSuspectAtHalfTheRateAndImpossibleFarAboveItWithTheSameSteps) {
  for (Result& result : gpu.results) {
    if (!result.peak) continue;
    const double explained = result.ledger.value().steps.back().from;
    scale(result, 0.5);
    EXPECT_EQ(result.ledger.value().verdict, Verdict::suspect) << result.id;
    EXPECT_EQ(result.ledger.value().steps.back().from, explained) << result.id;
    scale(result, 100);
    EXPECT_EQ(result.ledger.value().verdict, Verdict::impossible) << result.id;
  }
}

TEST_F(Workloads, EachHasItsBoundAndItsCause) {
  EXPECT_EQ(named("spmv fp64 stencil").roofline.value().bound, Bound::memory);
  EXPECT_EQ(kept_by(named("spmv fp64 stencil"), Cause::scattered_reads), 1);
  EXPECT_LT(kept_by(named("spmv fp32 power-law"), Cause::scattered_reads), 0.5);
  EXPECT_EQ(named("spmv fp32 circuit").roofline.value().bound, Bound::launch);
  EXPECT_EQ(named("fft.1d").roofline.value().bound, Bound::memory);
  EXPECT_NEAR(named("fft.1d fp32").roofline.value().intensity.value(), 5.0 * 12 / 16, 1e-6);
  EXPECT_EQ(named("nbody").roofline.value().bound, Bound::compute);
  EXPECT_LT(kept_by(named("solver.lu"), Cause::empty_sms), 0.7);
  EXPECT_TRUE(named("raytrace primary").ledger.value().steps.empty());
}

TEST_F(Workloads, AUsersMatrixThatIsSlowSaysNothingAgainstTheBoard) {
  Result& result = named("spmv fp32 stencil");
  result.params["matrix"] = "mine.mtx";
  scale(result, 0.2);
  EXPECT_EQ(result.ledger.value().verdict, Verdict::unknown);
}

TEST_F(Workloads, ASlowClockOrAnUnmeasuredBoardLeavesAShortfallUnknown) {
  Result& fft = named("fft.2d fp32");
  for (Sample& sample : std::get<Measured>(fft.outcome).sustained.value().samples) sample.clock_mhz = 1100;
  for (Reading& reading : std::get<Measured>(fft.outcome).sustained.value().readings)
    reading.reasons = static_cast<std::uint64_t>(Reason::clock_setting);
  scale(fft, 0.55);
  EXPECT_GT(fft.ledger.value().verdict, Verdict::suspect);

  gpu.device.name = "NVIDIA X1";
  gpu.device.gpu.value().capability = "8.9";
  for (const char* name : {"cache.shared", "solver.qr fp32", "image.colour"}) {
    scale(named(name), 0.3);
    EXPECT_EQ(named(name).ledger.value().verdict, Verdict::unknown) << name;
  }
}

TEST_F(Workloads, ConstantDataExcusesOnlyALibrary) {
  for (const auto& [name, verdict] : {std::pair{"image.histogram", Verdict::unknown},
                                      {"nbody", Verdict::suspect},
                                      {"memory.triad", Verdict::suspect}}) {
    named(name).params["data"] = "zeros";
    scale(named(name), 0.4);
    EXPECT_EQ(named(name).ledger.value().verdict, verdict) << name;
  }
}

TEST_F(Workloads, AFileThatLacksEvidenceIsBadInput) {
  std::string text = recording("h100-workloads");
  text.replace(text.find("call_operations"), 4, "none");
  EXPECT_THROW(formats::run_from_json(text), BadInput);
}

std::vector<Cliff> recorded_cliffs(const std::string& name, Mechanism mechanism) {
  std::vector<Cliff> cliffs = recorded<SweepRun>("sweep/h100-" + name).devices.at(0).sweep.value().cliffs;
  std::erase_if(cliffs, [&](const Cliff& cliff) { return cliff.mechanism != mechanism; });
  return cliffs;
}

TEST(RecordedSweeps, FindWhereATransformStopsFittingOnChip) {
  const auto cliffs = recorded_cliffs("fft", Mechanism::outgrows_chip);
  ASSERT_EQ(cliffs.size(), 2);
  EXPECT_EQ(cliffs[0].after.at, 32768);  // 256 KiB, against 227 of shared memory
  EXPECT_EQ(cliffs[1].after.at, 65536);  // a second kernel
  EXPECT_TRUE(recorded_cliffs("fft", Mechanism::unknown).empty());
}

TEST(RecordedSweeps, FindTheSizeOfL2TheRidgeAndTheCostOfATransfer) {
  EXPECT_NEAR(recorded_cliffs("read", Mechanism::leaves_cache).at(0).position, 45 * mebibyte, 5 * mebibyte);
  EXPECT_NEAR(recorded_cliffs("roofline", Mechanism::ridge).at(0).position, 20, 2);
  EXPECT_EQ(recorded_cliffs("h2d", Mechanism::fixed_cost).size(), 1);
}

// Blocks of 32 threads reach the full rate with half as many resident threads as blocks of 64.
TEST(RecordedSweeps, BlameFewResidentThreadsOnlyWhereTheyAreTooFew) {
  const auto few = recorded_cliffs("block", Mechanism::few_threads);
  ASSERT_EQ(few.size(), 1);
  EXPECT_EQ(few[0].kind, CliffKind::knee);
  EXPECT_THAT(recorded_cliffs("block", Mechanism::partial_warp).at(0).teeth, testing::IsSupersetOf({33, 65, 97}));
}

TEST(RecordedSweeps, FindWavesAndMisalignedRows) {
  EXPECT_THAT(recorded_cliffs("gemm", Mechanism::narrow_rows).at(0).teeth, testing::ElementsAre(2049, 4097, 6145));
  EXPECT_GE(recorded_cliffs("gemm", Mechanism::new_wave).at(0).teeth.size(), 3);
}

TEST(RecordedSweeps, NameEveryFallOfAMultiply) {
  EXPECT_THAT(recorded_cliffs("gemm", Mechanism::unknown), testing::IsEmpty());
  const auto at_the_edges = testing::Field(&Cliff::teeth, testing::ElementsAre(1344, 1856, 2624, 4928));
  EXPECT_THAT(recorded_cliffs("gemm", Mechanism::overhang), testing::Contains(at_the_edges));
}

}  // namespace
}  // namespace truepeak::core
