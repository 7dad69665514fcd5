#include "query/question.hpp"

#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"
#include "core/catalog/peaks.hpp"
#include "support/property.hpp"

namespace truepeak::query {
namespace {

double any_size(double least, double most) { return std::exp(any_between(std::log(least), std::log(most))); }
bool sometimes() { return any_between(0, 1) < 0.35; }
int any_whole(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

core::Work any_work(core::Metric metric) {
  const auto side = [] { return static_cast<std::uint64_t>(any_size(1, 50000)); };
  core::Work work{.code = static_cast<core::Code>(any_whole(0, is_dense_arithmetic(metric) ? 2 : 1))};
  if (sometimes()) work.data = static_cast<core::Data>(any_whole(0, 2));
  if (is_pcie(metric) && sometimes()) work.host_memory = static_cast<core::HostMemory>(any_whole(0, 1));
  work.cold_cache = sometimes();
  if (sometimes() || is_sparse(metric)) return work;
  if (!is_compute(metric)) {
    work.size = any_size(1, 1e11);
  } else if (sometimes()) {
    work.flops = any_size(1, 1e15);
    if (!sometimes()) work.bytes = any_size(1, 1e12);
  } else {
    work.shape = {side(), side(), side()};
    work.batch = sometimes() ? side() : 1;
  }
  return work;
}

Question any_question(const core::Board& board, core::Metric metric) {
  Question question{.metric = core::AskedMetric{metric}, .work = any_work(metric)};
  const auto dimension = is_compute(metric) ? core::Dimension::operation_rate : core::Dimension::byte_rate;
  const double peak = core::peak(board, metric).value_or(1e12);
  question.got = {peak * any_size(1e-4, 100), dimension};
  if (!sometimes())
    question.expected = {peak * (sometimes() ? any_size(0.1, 10) : std::exp2(any_whole(-2, 3))), dimension};
  if (sometimes()) question.clock_mhz = any_between(0.05, 1.1) * board.boost_mhz;
  if (sometimes()) question.memory_clock_mhz = any_between(0.65, 1.1) * 500 * board.gbps_per_pin.value();
  if (sometimes()) question.power_limit_w = any_between(10, 1000);
  if (sometimes()) question.ecc = sometimes();
  if (sometimes()) question.link = {any_whole(1, 6), 1 << any_whole(0, 4)};
  if (sometimes()) question.reasons = static_cast<std::uint64_t>(any_whole(0, 511));
  return question;
}

RC_GTEST_PROP(Question, StepsChainAndNoneChangesWithTheResult, ()) {
  const core::Board& board =
      core::boards()[static_cast<std::size_t>(any_whole(0, static_cast<int>(core::boards().size()) - 1))];
  const auto metric = static_cast<core::Metric>(any_whole(0, static_cast<int>(core::Metric::pcie_d2h)));
  Question question = any_question(board, metric);
  std::vector<std::string> notes;
  const core::Reported first = answer(question, board, {}, notes);
  question.got.value().value *= any_size(1e-3, 1e3);
  const auto others = answer(question, board, {}, notes).ledger.steps;
  const auto& steps = first.ledger.steps;

  RC_ASSERT(steps.size() == others.size());
  RC_ASSERT(steps.empty() == !first.peak);
  RC_ASSERT(first.ledger.candidates.size() <= 3U);
  if (steps.empty()) return;
  RC_ASSERT(steps.front().from == first.expected.value_or(steps.front().from));
  RC_ASSERT(steps.back().cause == core::Cause::unexplained);
  RC_ASSERT(steps.back().to == first.value.value());
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    RC_ASSERT(std::isfinite(steps[i].to) && steps[i].to > 0);
    RC_ASSERT(steps[i].to == steps[i + 1].from);
    RC_ASSERT(steps[i].cause != core::Cause::unexplained);
    RC_ASSERT(std::tie(steps[i].cause, steps[i].from, steps[i].to, steps[i].basis, steps[i].evidence) ==
              std::tie(others[i].cause, others[i].from, others[i].to, others[i].basis, others[i].evidence));
  }
}

// A model that promised more than the hardware can give would make healthy results impossible.
TEST(Question, WhatTheStepsExplainIsNeverImpossibleOrSuspect) {
  for (const core::Board& board : core::boards()) {
    for (const std::string_view id : ids_of(core::Metric{})) {
      Question question{.metric = core::read_metric(id)};
      std::vector<std::string> notes;
      const auto steps = answer(question, board, {}, notes).ledger.steps;
      if (steps.empty()) continue;
      question.got = {steps.back().to, is_compute(question.metric.value().metric) ? core::Dimension::operation_rate
                                                                                  : core::Dimension::byte_rate};
      EXPECT_GT(answer(question, board, {}, notes).ledger.verdict, core::Verdict::suspect) << board.name << " " << id;
    }
  }
}

core::Ledger ledger_of_a_small_copy(core::Work work) {
  work.bytes = 16 * core::mebibyte;
  const Question question{.metric = core::AskedMetric{core::Metric::memory_copy},
                          .got = core::Typed{20e-6, core::Dimension::time},
                          .work = work};
  std::vector<std::string> notes;
  return answer(question, core::find_board("H100 SXM"), {}, notes).ledger;
}

TEST(Question, DataThatFitsIntoAColdCacheComesFromMemory) {
  const core::Ledger warm = ledger_of_a_small_copy({});
  const core::Ledger cold = ledger_of_a_small_copy({.cold_cache = true});
  EXPECT_EQ(std::ranges::count(warm.steps, core::Cause::cache_resident, &core::Step::cause), 1);
  EXPECT_EQ(std::ranges::count(cold.steps, core::Cause::cache_resident, &core::Step::cause), 0);
  EXPECT_LT(cold.steps.back().from, cold.steps.front().from);
}

TEST(Question, TheHostIsNoCandidateForWorkThatTheGpuTimed) {
  const auto blames_the_host = [](const core::Ledger& ledger) {
    return std::ranges::count(ledger.candidates, core::Cause::launch_overhead, &core::Candidate::cause) > 0;
  };
  EXPECT_TRUE(blames_the_host(ledger_of_a_small_copy({})));
  EXPECT_FALSE(blames_the_host(ledger_of_a_small_copy({.gpu_timed = true})));
}

}  // namespace
}  // namespace truepeak::query
