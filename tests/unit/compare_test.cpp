#include "core/compare/compare.hpp"

#include <fmt/core.h>

#include <random>

#include "core/compare/checks.hpp"
#include "core/compare/outliers.hpp"
#include "formats/json/digest_json.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"
#include "report/comparison/comparison_report.hpp"
#include "support/property.hpp"
#include "support/recording.hpp"

namespace truepeak::core::compare {
namespace {

const std::string& warm_run_text() {
  static const std::string text = recording("h100-warm");
  return text;
}

Digest warm_run_on(int host, double share) {
  static const Digest recorded = formats::DigestReader().read(warm_run_text());
  Digest digest = recorded;
  digest.subjects.front().origin.host = fmt::format("n{}", host);
  digest.subjects.front().origin.uuid = fmt::format("GPU-{}", host);
  for (Score& score : digest.subjects.front().scores) score.sustained.value().value *= share;
  return digest;
}

RC_GTEST_PROP(Compare, HalfOfAFleetCanBeSlowAndOnlyThoseAreOutliers, ()) {
  const int hosts = *rc::gen::resize(100, rc::gen::inRange(3, 60));
  const int slow = *rc::gen::resize(100, rc::gen::inRange(0, hosts / 2 + 1));
  CompareRequest request;
  std::set<std::string> planted;
  for (int host = 0; host < hosts; ++host) {
    request.runs.add("", warm_run_on(host, host < slow ? any_between(0.3, 0.85) : any_between(0.995, 1.005)));
    if (host < slow) planted.insert(fmt::format("n{}", host));
  }
  std::set<std::string> found;
  for (const Finding& finding : compare_runs(request).findings) {
    found.insert(finding.origin.host.value_or("all"));
    RC_ASSERT(finding.cause == Cause::unexplained);
  }
  RC_ASSERT(found == planted);
}

RC_GTEST_PROP(Compare, MostOfAFleetCanBeSlowIfTwoAreNot, ()) {
  const int hosts = *rc::gen::resize(100, rc::gen::inRange(5, 60));
  const int slow = *rc::gen::resize(100, rc::gen::inRange(hosts / 2 + 1, hosts - 1));
  CompareRequest request;
  std::set<std::string> planted{"all"};
  for (int host = 0; host < hosts; ++host) {
    request.runs.add("", warm_run_on(host, host < slow ? any_between(0.6, 0.9) : any_between(0.995, 1.005)));
    if (host < slow) planted.insert(fmt::format("n{}", host));
  }
  const std::vector<Finding> findings = compare_runs(request).findings;
  std::set<std::string> found;
  for (const Finding& finding : findings) found.insert(finding.origin.host.value_or("all"));
  RC_ASSERT(found == planted);
  RC_ASSERT(std::ranges::count(findings, Fault::split_fleet, &Finding::kind) == 1);
}

// Of 200 fleets with this scatter, in which `slow` boards lose a tenth, how many are found to have a slow majority.
int split_fleets(std::size_t boards, std::size_t slow, double scatter) {
  constexpr double noise_of_a_multiply = 0.072;
  std::mt19937_64 random(boards);
  int found = 0;
  for (int fleet = 0; fleet < 200; ++fleet) {
    std::vector<double> speeds(boards);
    for (std::size_t board = 0; board < boards; ++board)
      speeds[board] = std::normal_distribution(1.0, scatter)(random) * (board < slow ? 0.9 : 1);
    std::ranges::sort(speeds);
    found += 2 * find_split(speeds, noise_of_a_multiply).value_or(Split{}).slower > boards ? 1 : 0;
  }
  return found;
}

TEST(Split, ShowsThroughTheScatterOfRealBoards) {
  for (const std::size_t slow : {33U, 48U, 60U}) EXPECT_GE(split_fleets(64, slow, 0.015), 190) << slow;
  EXPECT_EQ(split_fleets(1000, 900, 0.015), 200);
}

TEST(Split, IsNotSeenInOneGroupThoughItScattersMoreThanRealBoards) {
  for (const std::size_t boards : {3U, 4U, 5U, 8U, 16U, 64U, 1000U}) {
    EXPECT_EQ(split_fleets(boards, 0, 0.015), 0) << boards;
    EXPECT_LE(split_fleets(boards, 0, 0.03), 2) << boards;
  }
  EXPECT_EQ(split_fleets(1000, 0, 0.08), 0);
}

RC_GTEST_PROP(Compare, TheOtherOrderGivesTheOppositeChangeAndTheSameCause, ()) {
  const Subject one = warm_run_on(0, 1).subjects.front();
  Subject other = warm_run_on(0, any_between(0.7, 1.3)).subjects.front();
  const double clock = any_between(0.7, 1.3);
  for (Score& score : other.scores) {
    score.steps.front().kept *= clock;
    score.sustained.value().value *= clock;
  }
  const Cell forth = side_by_side(std::array<const Subject*, 2>{&one, &other}).rows.front().cells.back();
  const Cell back = side_by_side(std::array<const Subject*, 2>{&other, &one}).rows.front().cells.back();
  RC_ASSERT((forth.change == Change::slower) == (back.change == Change::faster));
  RC_ASSERT(forth.steps.empty() == (forth.change == Change::unchanged));
  if (forth.steps.empty()) return;
  const double per_cycle = forth.ratio.value() / clock;
  const bool by_clock = forth.ratio.value() < 1 ? clock < per_cycle : clock > per_cycle;
  RC_ASSERT(forth.steps.front().cause == back.steps.front().cause);
  RC_ASSERT((forth.steps.front().cause != Cause::unexplained) == by_clock);
}

// Replaces the value after a random colon.
std::string with_a_wild_value(std::string text) {
  const std::size_t colon =
      text.find("\":", *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.rfind("\":"))));
  const char* wild = *rc::gen::element<const char*>("0", "-1", "1e300", "1e-300", "null", "\"x\"", "[]", "{}");
  return text.insert(colon + 2, fmt::format("{},\"was\":", wild));
}

void write_every_way(const Comparison& comparison) {
  const std::vector pages{report::page_of(report::anonymous(comparison))};
  for (const std::string& text : {report::render(comparison, {}), report::to_html(pages), report::to_markdown(pages),
                                  report::to_csv(comparison), report::to_prometheus(comparison)}) {
    RC_ASSERT(!text.empty());
  }
}

RC_GTEST_PROP(Compare, ADamagedRunIsRefusedOrComparedAndSavedAgain, ()) {
  static const std::string figures = formats::without_objects("evidence", warm_run_text());
  CompareRequest request;
  try {
    request.runs.add("damaged", formats::DigestReader().read(with_a_wild_value(figures)));
  } catch (const BadInput&) {
    RC_SUCCEED("refused");
  }
  for (int host = *rc::gen::element(1, 2, 12); host > 0; --host)
    request.runs.add("", warm_run_on(host, 1 + 0.001 * host));
  write_every_way(formats::comparison_from_json(formats::to_json(compare_runs(request))));
}

RC_GTEST_PROP(Compare, ADamagedComparisonIsRefusedOrWritten, ()) {
  CompareRequest request;
  for (int host = *rc::gen::element(2, 12); host > 0; --host)
    request.runs.add("", warm_run_on(host, host == 1 ? 0.8 : 1));
  Comparison comparison;
  try {
    comparison = formats::comparison_from_json(with_a_wild_value(formats::to_json(compare_runs(request))));
  } catch (const BadInput&) {
    RC_SUCCEED("refused");
  }
  write_every_way(comparison);
}

TEST(WithoutObjects, EmptiesOnlyObjectsUnderTheKey) {
  EXPECT_EQ(formats::without_objects("e", R"({"e" : {"a":"}\"","e":{}},"b":[{"e":"{"},"e",{"c":1}],"ee":{"d":1}})"),
            R"({"e" : {},"b":[{"e":"{"},"e",{"c":1}],"ee":{"d":1}})");
}

}  // namespace
}  // namespace truepeak::core::compare
