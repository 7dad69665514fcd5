// Real runs, explained again by today's rules.

#include <gmock/gmock.h>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "core/base/typed.hpp"
#include "core/evidence/statistics.hpp"
#include "core/models/timing.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "formats/json/json.hpp"
#include "report/terminal/terminal.hpp"
#include "support/recording.hpp"

namespace truepeak::core {
namespace {

class HealthyRecording : public testing::TestWithParam<const char*> {
 protected:
  core::BenchmarkRun run = recorded(GetParam());
  DeviceRun& device = run.devices.at(0);
};

TEST_P(HealthyRecording, IsHealthyWithLittleUnexplained) {
  EXPECT_EQ(verdict_of(device), Verdict::healthy);
  EXPECT_EQ(std::ranges::count_if(device.results, [](const Result& result) { return result.ledger.has_value(); }), 26);
  for (const Result& result : device.results) {
    if (!result.ledger || is_pcie(result.metric.value())) continue;
    EXPECT_LE(std::abs(result.ledger.value().steps.back().change()), in_group(result.id, "gemm") ? 0.05 : 0.02)
        << result.id;
  }
}

TEST_P(HealthyRecording, IsSuspectWithTheSameEvidenceAndHalfTheWork) {
  for (Result& result : device.results) {
    if (!result.ledger) continue;
    auto& measured = std::get<Measured>(result.outcome);
    for (Sample& sample : (measured.sustained ? *measured.sustained : measured.burst).samples) sample.work /= 2;
    const double explained = result.ledger.value().steps.back().from;
    explain(device.device, result);
    EXPECT_EQ(result.ledger.value().verdict, Verdict::suspect) << result.id;
    EXPECT_EQ(result.ledger.value().steps.back().from, explained) << result.id;
  }
}

// This board met its thermal limit at 650 of its 700 W, so better cooling would gain it little.
TEST(WarmRecording, HeatIsNamedButCostsOnlyWhatThePowerLimitLeaves) {
  const core::BenchmarkRun run = recorded("h100-warm");
  for (const Result& result : run.devices.at(0).results) {
    EXPECT_EQ(result.ledger.value().steps.front().cause, Cause::thermal) << result.id;
  }
  EXPECT_EQ(verdict_of(run.devices.at(0)), Verdict::healthy);
}

// Its host had set the limit to 200 of 700 W.
TEST(CappedRecording, AllArithmeticIsLimitedByThePowerCapAndMemoryPointsToIt) {
  const core::BenchmarkRun run = recorded("h200-capped");
  for (const Result& result : run.devices.at(0).results) {
    if (!result.ledger || is_pcie(result.metric.value())) continue;
    const bool arithmetic = is_compute(result.metric.value());
    EXPECT_EQ(result.ledger.value().verdict, arithmetic ? Verdict::limited : Verdict::unknown) << result.id;
    EXPECT_EQ(arithmetic ? result.ledger.value().steps.front().cause : result.ledger.value().candidates.at(0).cause,
              Cause::power_cap)
        << result.id;
  }
}

TEST(CappedRecording, TheDefaultLimitGivesAboutWhatTheAdviceSays) {
  const core::BenchmarkRun capped = recorded("h200-capped");
  const core::BenchmarkRun free = recorded("h200");
  for (const Result& result : capped.devices.at(0).results) {
    if (!result.ledger || !is_compute(result.metric.value())) continue;
    const std::string& advice = result.ledger.value().advice.at(0);
    const double promised = 1 + std::stod(advice.substr(advice.find("about ") + 6)) / 100;
    const Result& at_default = *std::ranges::find(free.devices.at(0).results, result.id, &Result::id);
    const double gain = at_default.ledger.value().steps.back().to / result.ledger.value().steps.back().to;
    EXPECT_NEAR(promised / gain, 1, 0.35) << result.id;
  }
}

TEST(GemmRecording, ExperimentsExplainRandomShapesWithoutTheirResults) {
  auto run = recorded<core::GemmRun>("h100-gemm");
  DeviceRun& device = run.devices.at(0);
  std::vector<double> left;
  for (Result& result : device.results) {
    const Step remainder = result.ledger.value().steps.back();
    left.push_back(std::abs(remainder.change()));
    EXPECT_GT(result.ledger.value().verdict, Verdict::suspect);
    for (Sample& sample : std::get<Measured>(result.outcome).sustained.value().samples) sample.work /= 2;
    explain(device.device, result);
    EXPECT_EQ(result.ledger.value().steps.back().from, remainder.from);
    EXPECT_NE(result.ledger.value().verdict, Verdict::healthy);
  }
  EXPECT_EQ(left.size(), 20U);
  EXPECT_LE(median(left), 0.06);
}

TEST(GemmRecording, AKernelThatIsSlowAtEveryDepthIsLeftUnexplained) {
  auto run = recorded<core::GemmRun>("h100-gemm");
  DeviceRun& device = run.devices.at(0);
  const auto kept_by = [](const Result& result, Cause cause) {
    double kept = 1;
    for (const Step& step : result.ledger.value().steps) kept *= step.cause == cause ? step.to / step.from : 1;
    return kept;
  };
  for (Result& result : device.results) {
    SCOPED_TRACE(to_string(work_of(result).shape.value()));
    const Result as_it_was = result;
    auto& measured = std::get<Measured>(result.outcome);
    for (auto& [key, value] : measured.details) {
      if (key.ends_with(".seconds") && !key.starts_with("control") && !key.starts_with("minimal")) value *= 2;
    }
    for (Sample& sample : measured.sustained.value().samples) sample.work /= 2;
    explain(device.device, result);
    EXPECT_NEAR(kept_by(result, Cause::quantization), kept_by(as_it_was, Cause::quantization), 0.02);
    EXPECT_LT(kept_by(result, Cause::unexplained), 0.6 * kept_by(as_it_was, Cause::unexplained));
  }
}

TEST(GemmRecording, AKernelThatIsAbsurdlySlowIsNotHealthy) {
  auto run = recorded<core::GemmRun>("h100-gemm");
  DeviceRun& device = run.devices.at(0);
  for (Result& result : device.results) {
    auto& measured = std::get<Measured>(result.outcome);
    for (auto& [key, value] : measured.details)
      value *= key.ends_with(".seconds") && !key.starts_with("control") && !key.starts_with("minimal") ? 10 : 1;
    for (Sample& sample : measured.sustained.value().samples) sample.work /= 10;
    explain(device.device, result);
    EXPECT_THAT(result.ledger.value().verdict, testing::AnyOf(Verdict::unknown, Verdict::limited));
  }
}

TEST_P(HealthyRecording, PassesAsTheControlOfAMultiplyUnlessSlowed) {
  for (const Result& result : device.results) {
    if (!result.ledger || !in_group(result.id, "gemm")) continue;
    const Figure burst = burst_figure(result.measured()->burst, Unit::operations_per_second);
    const Shape shape = read_shape("the shape", std::get<std::string>(result.params.at("shape")));
    Evidence evidence{
        .board = identify(device.device),
        .benchmark = result.id,
        .metric = result.metric.value(),
        .experiments = Experiments{.control = Trial{shape, shape.operations() / burst.value, burst.clock_mhz}}};
    EXPECT_FALSE(control_shortfall(evidence)) << result.id;
    evidence.experiments.value().control.value().seconds *= 2;
    EXPECT_NEAR(control_shortfall(evidence).value_or(1), 0.5, 0.02) << result.id;
  }
}

TEST_P(HealthyRecording, FitsOneScreen) {
  const std::string text = report::render(run, {});
  EXPECT_LE(std::ranges::count(text, '\n'), 24) << text;
  for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 80U) << line;
}

TEST_P(HealthyRecording, SurvivesSavingAgain) {
  const std::string saved = formats::to_json(run);
  EXPECT_TRUE(formats::to_json(formats::run_from_json(saved)) == saved);
}

INSTANTIATE_TEST_SUITE_P(Boards, HealthyRecording, testing::Values("h100", "h100-quick", "h200", "h200-quick"));

TEST(Recording, TheSlowerOfTheTwoSpeedsOfAGoodBoardsFp8MultiplyIsHealthy) {
  const core::BenchmarkRun run = recorded("h100-slower-fp8");
  const Ledger& ledger = run.devices.at(0).results.at(0).ledger.value();
  const double peak_at_its_clock = ledger.steps.front().to;
  EXPECT_NEAR(ledger.steps.back().to / peak_at_its_clock, 0.88, 0.005);
  EXPECT_EQ(ledger.verdict, Verdict::healthy);
}

class LargestGap : public testing::Test {
 protected:
  LargestGap() {
    std::erase_if(results, [](const Result& result) { return !result.id.ends_with("fp32") && result.id != "fp64"; });
  }

  Ledger& ledger_of(std::string_view id) { return std::ranges::find(results, id, &Result::id)->ledger.value(); }

  // With wrapped lines joined again.
  [[nodiscard]] std::string text() const {
    std::string rendered = report::render(run, {});
    std::ranges::replace(rendered, '\n', ' ');
    return rendered;
  }

  core::BenchmarkRun run = recorded("h100");
  std::vector<Result>& results = run.devices.at(0).results;
};

TEST_F(LargestGap, IsNotClaimedWhereAResultWithoutAVerdictLostMore) {
  EXPECT_THAT(text(), testing::HasSubstr("Largest gap, in gemm.fp32: "));
  Ledger& other = ledger_of("fp64");
  other.steps.back().to /= 2;
  other.verdict = Verdict::unknown;
  other.advice = {"Nobody has measured such a board."};
  EXPECT_THAT(text(), testing::HasSubstr("Largest gap with a verdict, in gemm.fp32: "));
  EXPECT_THAT(text(), testing::HasSubstr("No verdict on fp64: nobody has measured such a board."));
}

TEST_F(LargestGap, SaysHowFarTheDeviceIsFromATypicalFigure) {
  Step& remainder = ledger_of("gemm.fp32").steps.back();
  remainder.to = remainder.from * 1.01;
  EXPECT_THAT(text(), testing::Not(testing::HasSubstr("% better")));
  remainder.to = remainder.from * 1.05;
  EXPECT_THAT(text(), testing::HasSubstr("this board did 5% better."));
  remainder.to = remainder.from * 0.96;
  run.devices[0].device.cpu.emplace();
  EXPECT_THAT(text(), testing::HasSubstr("this CPU did 4% worse."));
}

TEST(Recordings, ASecondProcessIsNamed) {
  const core::BenchmarkRun run = recorded("h100-shared");
  EXPECT_EQ(verdict_of(run.devices.at(0)), Verdict::limited);
  for (const Result& result : run.devices[0].results) {
    if (!result.ledger) continue;
    EXPECT_NE(result.ledger.value().verdict, Verdict::healthy) << result.id;
    EXPECT_EQ(std::ranges::count(result.ledger.value().steps, Cause::shared_device, &Step::cause) +
                  std::ranges::count(result.ledger.value().candidates, Cause::shared_device, &Candidate::cause),
              1)
        << result.id;
  }
}

TEST(Recordings, ACutFileIsBadInput) {
  EXPECT_THROW(formats::run_from_json(recording("h100").substr(0, 5000)), BadInput);
}

}  // namespace
}  // namespace truepeak::core
