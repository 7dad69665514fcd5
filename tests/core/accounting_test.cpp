#include "core/subjects/benchmark/accounting.hpp"

#include <gmock/gmock.h>

#include "core/catalog/peaks.hpp"
#include "core/records/run.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "support/evidence.hpp"

namespace truepeak::core {
namespace {

Verdict verdict_for(const Evidence& e, double teraflops) { return account_for(e, teraflops * tera).verdict; }

Finding loss(double share, const char* advice) { return {.kept = 1 - share, .recoverable = share, .advice = advice}; }

Ledger ledger_of(std::vector<Finding> findings, std::vector<Concern> concerns = {}) {
  return build_ledger({.start = 1,
                       .findings = std::move(findings),
                       .needs_result = false,
                       .concerns = std::move(concerns),
                       .decider = Decider{"probe", "now"}},
                      std::nullopt);
}

}  // namespace

// At 1500 MHz the limit is 811 TFLOPS; at the highest clock, 1070.
TEST(Verdicts, OwnKernelsGetLessSlackThanTheLibrary) {
  EXPECT_EQ(verdict_for(capped_h100(1500), 808), Verdict::healthy);
  EXPECT_EQ(verdict_for(capped_h100(1500), 730), Verdict::suspect);
  EXPECT_EQ(verdict_for(capped_h100(1500, "gemm.bf16"), 780), Verdict::healthy);
  EXPECT_EQ(verdict_for(capped_h100(1500, "gemm.bf16"), 730), Verdict::unknown);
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
  const auto verdict_at_half = [](const Evidence& e) {
    return account_for(e, peak(e.board, e.metric).value() / 2).verdict;
  };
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

TEST(KeyAdvice, IsThatOfTheGravestVerdict) {
  const Finding fault{.kept = 0.95, .degraded = true, .advice = "fault"};
  const Ledger ledger = ledger_of({loss(0.5, "before"), fault, loss(0.6, "after")}, {{Verdict::unknown, "question"}});
  EXPECT_EQ(ledger.verdict, Verdict::suspect);
  EXPECT_THAT(ledger.key_advice, testing::ElementsAre("fault"));
}

TEST(KeyAdvice, IsThatOfTheLargestGainAmongLimits) {
  const Ledger ledger = ledger_of({loss(0.2, "small"), loss(0.4, "large"), loss(0.3, "middling")});
  EXPECT_EQ(ledger.verdict, Verdict::limited);
  EXPECT_THAT(ledger.key_advice, testing::ElementsAre("large"));
}

TEST(KeyAdvice, OfAnOpenQuestionIsItsReasonAndItsCommand) {
  const Ledger ledger = ledger_of({loss(0.05, "minor")}, {{Verdict::unknown, "question"}});
  EXPECT_EQ(ledger.verdict, Verdict::unknown);
  EXPECT_THAT(ledger.key_advice, testing::ElementsAre("question", testing::HasSubstr("`probe`")));
  EXPECT_EQ(ledger.open_question, "question");
  EXPECT_EQ(ledger.command, "probe");
}

TEST(KeyAdvice, IsEmptyWhenHealthy) {
  const Ledger ledger = ledger_of({loss(0.05, "minor")}, {{Verdict::healthy, "remark"}});
  EXPECT_EQ(ledger.verdict, Verdict::healthy);
  EXPECT_THAT(ledger.advice, testing::ElementsAre("minor", "remark"));
  EXPECT_THAT(ledger.key_advice, testing::IsEmpty());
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
