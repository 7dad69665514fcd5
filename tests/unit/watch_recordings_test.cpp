// Real programs under `watch`, diagnosed again by today's rules.

#include <gmock/gmock.h>

#include "core/base/text.hpp"
#include "core/subjects/watch/diagnosis.hpp"
#include "formats/json/json.hpp"
#include "report/terminal/terminal.hpp"
#include "support/recording.hpp"

namespace truepeak::core {
namespace {

WatchRun watched(const std::string& name) { return recorded<WatchRun>("watch/" + name); }
const Diagnosis& diagnosis_in(const WatchRun& run) { return run.devices.at(0).diagnosis; }

bool names(const Ledger& ledger, Cause cause) {
  return std::ranges::count(ledger.steps, cause, &Step::cause) +
             std::ranges::count(ledger.candidates, cause, &Candidate::cause) >
         0;
}

struct Planted {
  const char* program;
  Bottleneck bottleneck;
  Cause cause;
  Verdict verdict;
};

// Those of bench/programs.py.
constexpr Planted planted[] = {
    {"bf16", Bottleneck::tensor, Cause::power_cap, Verdict::healthy},
    {"fp32", Bottleneck::fp32, Cause::precision, Verdict::healthy},
    {"elementwise", Bottleneck::memory, Cause::practical_ceiling, Verdict::healthy},
    {"tiny", Bottleneck::launches, Cause::launch_overhead, Verdict::limited},
    {"sleeping", Bottleneck::host, Cause::host_wait, Verdict::limited},
    {"pageable", Bottleneck::transfers, Cause::pageable, Verdict::limited},
    {"misaligned", Bottleneck::slow_multiplies, Cause::alignment, Verdict::limited},
    {"second", Bottleneck::shared, Cause::shared_device, Verdict::limited},
};

class PlantedCause : public testing::TestWithParam<std::tuple<const char*, Planted>> {
 protected:
  Planted expected = std::get<1>(GetParam());
  std::string name = std::string(std::get<0>(GetParam())) + "-" + expected.program;
  WatchRun run = watched(name);
};

TEST_P(PlantedCause, IsNamed) {
  const Diagnosis& diagnosis = diagnosis_in(run);
  EXPECT_EQ(id_of(diagnosis.bottleneck), id_of(expected.bottleneck)) << name;
  EXPECT_EQ(id_of(diagnosis.ledger.verdict), id_of(expected.verdict)) << name;
  EXPECT_TRUE(names(diagnosis.ledger, expected.cause)) << name;
  if (expected.verdict == Verdict::healthy) {
    EXPECT_LT(std::abs(diagnosis.ledger.steps.back().change()), 0.03) << name;
  }
}

TEST_P(PlantedCause, IsNeverCalledHealthyOrGuessedWithoutGpm) {
  for (Interval& interval : run.devices.at(0).timeline) {
    for (int signal = static_cast<int>(Signal::kernels); signal <= static_cast<int>(Signal::dram); ++signal)
      interval[static_cast<Signal>(signal)].reset();
  }
  explain_watch(run);
  const Bottleneck found = diagnosis_in(run).bottleneck;
  const Bottleneck knowable = expected.bottleneck == Bottleneck::launches          ? Bottleneck::host
                              : expected.bottleneck >= Bottleneck::slow_multiplies ? Bottleneck::busy
                                                                                   : expected.bottleneck;
  EXPECT_EQ(id_of(found), id_of(knowable)) << name;
  EXPECT_EQ(diagnosis_in(run).ledger.verdict, found == Bottleneck::busy ? Verdict::unknown : Verdict::limited) << name;
}

TEST_P(PlantedCause, FitsTheTerminalAndSurvivesSavingAgain) {
  const std::string text = report::render(run, {});
  for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 80U) << line;
  const std::string saved = formats::to_json(run);
  EXPECT_TRUE(formats::to_json(formats::run_from_json(saved)) == saved) << name;
}

INSTANTIATE_TEST_SUITE_P(Boards, PlantedCause,
                         testing::Combine(testing::Values("h100", "h200"), testing::ValuesIn(planted)));

TEST(WatchedPrograms, OthersGetTheirFindings) {
  for (const auto& [name, finding] : {std::pair{"h100-resnet", "memory"},
                                      {"h100-mlp", "tensor"},
                                      {"h100-mlpodd", "slow-multiplies"},
                                      {"h100-lstm", "launches"},
                                      {"h100-fft", "memory"},
                                      {"h100-slowloop", "host"},
                                      {"h100-overlap", "tensor"},
                                      {"h100-cumsum", "small-kernels"},
                                      {"h200-train", "mixed"},
                                      {"h200-pinned", "transfers"},
                                      {"h200-upmm", "transfers"},
                                      {"h200-resnet1", "launches"}}) {
    EXPECT_EQ(id_of(diagnosis_in(watched(name)).bottleneck), finding) << name;
  }
}

// The host spends its time on the page faults of each new buffer.
TEST(WatchedPrograms, SlowDownloadsAreACandidate) {
  EXPECT_TRUE(names(diagnosis_in(watched("h100-tocpu")).ledger, Cause::pageable));
}

TEST(WatchedPrograms, ASecondProcessCostsAboutHalfWhileTheCommandWorks) {
  const Step shared = diagnosis_in(watched("h100-second")).ledger.steps.front();
  EXPECT_EQ(shared.cause, Cause::shared_device);
  EXPECT_NEAR(shared.change(), -0.45, 0.06);
}

TEST(WatchedPrograms, TwoProcessesSeenPassivelyGetNoAllClear) {
  const Ledger ledger = diagnosis_in(watched("h100-second-passive")).ledger;
  EXPECT_EQ(ledger.verdict, Verdict::unknown);
  EXPECT_EQ(ledger.candidates.at(0).cause, Cause::shared_device);
}

// A language model that uploads its weights, starts up for another 5 s, and then trains with a vocabulary of 50257.
TEST(WatchedPrograms, AnOddVocabularyIsFoundInATrainingRun) {
  const WatchRun run = watched("h200-gpt");
  EXPECT_EQ(diagnosis_in(run).bottleneck, Bottleneck::slow_multiplies);
  EXPECT_THAT(diagnosis_in(run).ledger.advice, testing::Contains(testing::HasSubstr("50304")));
}

TEST(WatchedPrograms, TheLogNamesTheMisalignedShapeAndClaimsNoMoreTimeThanThereWas) {
  const WatchRun run = watched("h100-misaligned-shapes");
  EXPECT_THAT(diagnosis_in(run).summary, testing::HasSubstr("4097x4097x4097"));
  const MultiplyCost& worst = run.command.value().multiplies.value().at(0);
  EXPECT_EQ(worst.cause, Cause::alignment);
  EXPECT_NEAR(worst.seconds, 2, 0.15);  // the program ran for 2 s
}

}  // namespace
}  // namespace truepeak::core
