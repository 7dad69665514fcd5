#include "core/accounting.hpp"

#include "core/catalog.hpp"
#include "core/peaks.hpp"
#include "core/run.hpp"
#include "unit/evidence.hpp"
#include "unit/property.hpp"

namespace truepeak::core {
namespace {

Evidence any_evidence() {
  Evidence e{.board = *rc::gen::elementOf(boards())};
  e.metric = from_id<Metric>(*rc::gen::elementOf(ids_of(Metric{}))).value();
  RC_PRE(peak(e.board, e.metric).has_value());
  e.benchmark = is_compute(e.metric) && any_between(0, 1) < 0.5 ? "gemm.bf16" : id_of(e.metric);
  e.sustained = any_between(0, 1) < 0.7;
  e.clock_mhz = e.board.boost_mhz * any_between(0.1, 1.2);
  e.time_share = std::min(1.0, any_between(0.2, 2));
  e.ecc = any_between(0, 1) < 0.5;
  e.settings.default_power_limit_w = 300;
  e.conditions = {
      .memory_clock_mhz = *e.board.gbps_per_pin * any_between(200, 550),
      .power_w = any_between(50, 310),
      .power_limit_w = any_between(150, 300),
      .temperature_c = any_between(40, 95),
      .reasons = static_cast<std::uint64_t>(any_between(0, 255)) & static_cast<std::uint64_t>(any_between(0, 255)),
      .link = Link{static_cast<int>(any_between(1, 7)), 1 << static_cast<int>(any_between(0, 4))}};
  return e;
}

Verdict verdict_for(const Evidence& e, double teraflops) { return account_for(e, teraflops * tera).verdict; }

}  // namespace

RC_GTEST_PROP(Accounting, StepsChainFromThePeakToTheResult, ()) {
  const Evidence e = any_evidence();
  const double got = *peak(e.board, e.metric) * any_between(0.01, 3);
  const Ledger ledger = account_for(e, got);
  double rate = *peak(e.board, e.metric);
  for (const Step& step : ledger.steps) {
    RC_ASSERT(step.from == rate);
    RC_ASSERT(step.to > 0);
    RC_ASSERT(!step.evidence.empty());
    rate = step.to;
  }
  RC_ASSERT(rate == got);
  RC_ASSERT(ledger.steps.back().cause == Cause::unexplained);
  RC_ASSERT(ledger.candidates.size() <= 3U);
  RC_ASSERT(ledger.verdict == Verdict::healthy || !ledger.advice.empty());
  for (const std::string& advice : ledger.advice) RC_ASSERT(!advice.empty());
}

RC_GTEST_PROP(Accounting, OnlyTheLastStepDependsOnTheResult, ()) {
  const Evidence e = any_evidence();
  const auto first = account_for(e, *peak(e.board, e.metric) * any_between(0.01, 3)).steps;
  const auto second = account_for(e, *peak(e.board, e.metric) * any_between(0.01, 3)).steps;
  RC_ASSERT(first.size() == second.size());
  for (std::size_t i = 0; i + 1 < first.size(); ++i) {
    RC_ASSERT(first[i].cause == second[i].cause && first[i].to == second[i].to &&
              first[i].evidence == second[i].evidence);
  }
}

RC_GTEST_PROP(Accounting, AQuarterOfWhatTheStepsExplainIsNeverHealthy, ()) {
  const Evidence e = any_evidence();
  const double explained = account_for(e, 1).steps.back().from;
  RC_ASSERT(account_for(e, explained / 4).verdict != Verdict::healthy);
}

// At 1500 MHz the limit is 811 TFLOPS; at the highest clock, 1070.
TEST(Verdicts, OwnKernelsGetLessSlackThanTheLibrary) {
  EXPECT_EQ(verdict_for(capped_h100(1500), 808), Verdict::healthy);
  EXPECT_EQ(verdict_for(capped_h100(1500), 730), Verdict::suspect);
  EXPECT_EQ(verdict_for(capped_h100(1500, "gemm.bf16"), 730), Verdict::healthy);
  EXPECT_EQ(verdict_for(capped_h100(1500, "gemm.bf16"), 600), Verdict::suspect);
  EXPECT_EQ(verdict_for(capped_h100(1500), 1139), Verdict::impossible);
}

TEST(Verdicts, AGeForceMayPassItsRating) {
  const Evidence e = sustained_on("RTX 4090", "tensor.fp16", Metric::tensor_fp16, 2760);
  EXPECT_EQ(verdict_for(e, 179), Verdict::healthy);
  EXPECT_EQ(verdict_for(e, 330), Verdict::impossible);
}

TEST(Verdicts, TheLibraryMayUseBlockScaledFp8) {
  EXPECT_EQ(verdict_for(sustained_on("RTX 5090", "gemm.fp8", Metric::tensor_fp8, 2407), 700), Verdict::healthy);
  EXPECT_EQ(verdict_for(sustained_on("RTX 5090", "tensor.fp8", Metric::tensor_fp8, 2407), 700), Verdict::impossible);
}

TEST(Verdicts, AnUnconfirmedRateAccusesNobody) {
  const Evidence e = sustained_on("RTX 500 Ada", "tensor.bf16", Metric::tensor_bf16, 2025);
  EXPECT_EQ(verdict_for(e, 33), Verdict::healthy);
  EXPECT_EQ(verdict_for(e, 16.5), Verdict::unknown);
}

TEST(Verdicts, SlowMemoryIsNotBlamedWhereAClockMayExplainIt) {
  const auto verdict_at_half = [](const Evidence& e) { return account_for(e, *peak(e.board, e.metric) / 2).verdict; };
  EXPECT_EQ(verdict_at_half(sustained_on("H100 SXM", "memory.read", Metric::memory_read, 1980)), Verdict::suspect);
  EXPECT_EQ(verdict_at_half(sustained_on("H100 SXM", "memory.read", Metric::memory_read, 1000)), Verdict::unknown);
  EXPECT_EQ(verdict_at_half(sustained_on("Orin Nano Super", "memory.read", Metric::memory_read, 1020)),
            Verdict::unknown);
}

TEST(Verdicts, ASharedDeviceIsLimitedAndItsLinkUnjudged) {
  Evidence e = capped_h100(1500);
  e.time_share = 0.5;
  EXPECT_EQ(verdict_for(e, 380), Verdict::limited);
  e.benchmark = "pcie.h2d";
  e.metric = Metric::pcie_h2d;
  const Ledger ledger = account_for(e, 50 * giga);
  EXPECT_EQ(ledger.verdict, Verdict::unknown);
  EXPECT_EQ(ledger.candidates.at(0).cause, Cause::shared_device);
}

TEST(Verdicts, ADeviceIsNotHealthyWhileAResultWithAPeakIsInDoubt) {
  DeviceRun run{.results = {{.peak = 1, .ledger = Ledger{.verdict = Verdict::healthy}}, {.ledger = Ledger{}}}};
  EXPECT_EQ(verdict_of(run), Verdict::healthy);
  run.results.back().peak = 1;
  EXPECT_EQ(verdict_of(run), Verdict::unknown);
  run.results.push_back({.outcome = Failed{"wrong"}});
  EXPECT_EQ(verdict_of(run), Verdict::suspect);
}

TEST(Conditions, AFlickeringFlagDoesNotCountAndAnIdleLinkDoesNotHide) {
  const std::vector<Reading> readings{
      {.reasons = 0x24, .link = Link{1, 16}}, {.reasons = 0x4, .link = Link{4, 16}}, {.reasons = 0x4}};
  const Conditions state = conditions_of(readings);
  EXPECT_EQ(state.reasons, 0x4U);
  EXPECT_EQ(state.link, (Link{4, 16}));
  EXPECT_FALSE(state.power_w);
}

}  // namespace truepeak::core
