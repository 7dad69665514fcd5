#include "report/page/page.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "formats/json/json.hpp"
#include "report/layout/ruler.hpp"
#include "report/page/privacy.hpp"
#include "support/property.hpp"
#include "support/recording.hpp"

namespace truepeak::report::page_tests {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string html_with(Block block) { return to_html(std::array{Page{.sections = {{"Part", {std::move(block)}}}}}); }

std::vector<std::string> tick_labels(Spacing spacing, double low, double high) {
  std::vector<std::string> labels;
  for (const Marker& tick : Ruler({.spacing = spacing}, {low, high}, false).ticks()) labels.push_back(tick.label);
  return labels;
}

Page page_of_recording(const std::string& name) { return page_of(formats::run_from_json(recording(name))); }

TEST(Ruler, ChoosesRoundTicks) {
  EXPECT_THAT(tick_labels(Spacing::linear, 700, 1979), ElementsAre("0", "500", "1000", "1500"));
  EXPECT_THAT(tick_labels(Spacing::fitted, -0.25, 0.25), ElementsAre("-0.2", "-0.1", "0", "0.1", "0.2"));
  EXPECT_THAT(tick_labels(Spacing::logarithmic, 0.5, 2000), ElementsAre("1", "10", "100", "1000"));
  EXPECT_THAT(tick_labels(Spacing::logarithmic, 1.5, 60), ElementsAre("2", "5", "10", "20", "50"));
  EXPECT_THAT(tick_labels(Spacing::bytes, 4096, 1 << 30), ElementsAre("4 KiB", "64 KiB", "1 MiB", "16 MiB", "256 MiB"));
}

RC_GTEST_PROP(Ruler, KeepsTheOrderAndHasAFewTicks, ()) {
  const double low = std::pow(10, any_between(-6, 12));
  const double high = low * std::pow(10, any_between(0, 3) * any_between(0, 3));
  const Spacing spacing = *rc::gen::element(Spacing::linear, Spacing::fitted, Spacing::logarithmic, Spacing::bytes);
  const Ruler ruler({.spacing = spacing}, {low, high, std::nan("")}, *rc::gen::arbitrary<bool>());
  RC_ASSERT(0 <= ruler.percent(low) && ruler.percent(low) <= ruler.percent(high) && ruler.percent(high) <= 100);
  RC_ASSERT(!ruler.ticks().empty() && ruler.ticks().size() <= 7U);
}

TEST(Html, DrawsABarToScale) {
  const std::string html = html_with(Bars{.series = {""}, .rows = {{"whole", {80}}, {"part", {20}}, {"back", {-20}}}});
  EXPECT_THAT(html, AllOf(HasSubstr("--x:20.00%;--w:80.00%"), HasSubstr("--x:20.00%;--w:20.00%"),
                          HasSubstr("--x:0.00%;--w:20.00%")));
}

TEST(Html, AHistogramNamesItsMarkersAndItsShadedSide) {
  const std::string html =
      html_with(Histogram{.bins = {{600, 650, 1}, {700, 750, 40}},
                          .markers = {{725, "median"}},
                          .shaded = Band{-std::numeric_limits<double>::infinity(), 660, "slow", Mark::bad}});
  EXPECT_THAT(html, AllOf(HasSubstr("700 to 750: 40"), HasSubstr("<b>median</b>"), HasSubstr("</i>slow<"),
                          HasSubstr(R"(class="shade bad" style="--x:0.00%)")));
}

TEST(Html, ThinsALongLineButKeepsItsSpike) {
  Plot plot{.series = {{}}};
  for (int point = 0; point < 100000; ++point) {
    const double at = point;
    plot.series[0].points.push_back({at, point == 54321 ? 0.0 : 100.0 + point % 7});
    plot.readouts.push_back({at, "a value"});
    if (point % 2 == 0) plot.shaded.push_back({at, at + 1, "flickering"});
  }
  const std::string html = html_with(plot);
  EXPECT_LT(html.size(), 50000U);
  EXPECT_THAT(html, HasSubstr("54.32 100.0"));
}

RC_GTEST_PROP(Html, NoTextAddsMarkup, (const std::string& noise)) {
  const auto markup_with = [](const std::string& text) {
    const Page page{text,
                    text,
                    text,
                    text,
                    {{text, text, text, text}},
                    {{text,
                      {CommandLine{text}, Table{{{text}}, {{text}}},
                       Waterfall{text, {{.from = 2, .to = 1, .evidence = text}}, text, {1, "%"}},
                       Bars{{text}, {text}, {{text, {1}, text, text}}, Marker{1, text}, text},
                       Plot{{text},
                            {text},
                            {{text, Stroke::dots, {{1, 1, text}}}},
                            {{0, 1, text}},
                            {{0, 1, text}},
                            {{1, text}},
                            {{1, text}}}}}},
                    {{text, text}}};
    std::string html = to_html({&page, 1});
    std::erase_if(html,
                  [](char letter) { return std::string_view("<>\"\033").find(letter) == std::string_view::npos; });
    return html;
  };
  RC_ASSERT(markup_with("\"><b>\033" + noise) == markup_with("plain"));
}

TEST(Redactor, HidesIdentifiersWhereverTheyStand) {
  const std::array pages{Page{.identifiers = {{"Host", "node7.example.org"}, {"Serial", "1650000000123"}}}};
  const Redactor redact(pages);
  EXPECT_EQ(redact("ssh NODE7.example.org; /logs/node7_a sn1650000000123"),
            "ssh (hidden); /logs/(hidden)_a sn(hidden)");
  EXPECT_EQ(redact("-d GPU-1a2b3c4d,MIG-00000000-1111-2222-3333-444444444444"), "-d (hidden),(hidden)");
  EXPECT_EQ(redact("id=12345678-abcd-abcd-abcd-123456789abc."), "id=(hidden).");
  EXPECT_EQ(redact("node70 and GPU-bound"), "node70 and GPU-bound");
}

TEST(Redactor, LeavesNamesThatIdentifyNothing) {
  const std::array pages{Page{.identifiers = {{"Host", "host"}, {"Host", "10.0.0.7"}, {"Serial", "0"}}}};
  const Redactor redact(pages);
  EXPECT_EQ(redact("GPU 0 waits 10 s for the host at 10.0.0.7"), "GPU 0 waits 10 s for the host at (hidden)");
}

TEST(Markdown, FitsAPostHoweverManyReportsThereAre) {
  const Page page = page_of_recording("h100");
  EXPECT_LT(to_markdown({&page, 1}).size(), 3000U);
  const std::string many = to_markdown(std::vector(200, page));
  EXPECT_LT(many.size(), 32000U);
  EXPECT_THAT(many, AllOf(HasSubstr("more reports are left out"), HasSubstr("132 SMs")));
}

TEST(Page, AThousandShapesStaySmallWithTheTroubleFirst) {
  auto run = recorded<core::GemmRun>("h100-gemm");
  auto& results = run.devices[0].results;
  results.reserve(1000);
  while (results.size() < 1000) results.push_back(results[results.size() % 20]);
  results.back().ledger.value().verdict = core::Verdict::suspect;
  const std::array pages{page_of(run)};
  EXPECT_LT(to_html(pages).size(), 600000U);
  EXPECT_LT(to_markdown(pages).size(), 10000U);
  EXPECT_THAT(to_markdown(pages), AllOf(HasSubstr("| ✕ suspect"), HasSubstr("960 more rows are left out")));
}

TEST(Page, IsHealthyOnlyIfEveryGpuWasJudgedSoToTheEnd) {
  core::BenchmarkRun run = recorded("h100-quick");
  EXPECT_EQ(page_of(run).verdict.text, "healthy");
  run.complete = false;
  EXPECT_EQ(page_of(run).verdict.text, "incomplete");
  run.complete = true;
  run.devices.push_back({{.device = run.devices[0].device}});
  EXPECT_EQ(page_of(run).verdict.text, "unknown");
  run.devices.back().error = "it fell off the bus";
  EXPECT_EQ(page_of(run).verdict.text, "unusable");
  EXPECT_THAT(page_of(run).headline, HasSubstr("fell off the bus"));
}

TEST(Page, DrawsNoTimeAxisForBurstsAlone) {
  EXPECT_THAT(to_html(std::array{page_of_recording("h100")}),
              AllOf(HasSubstr("laid end to end"), HasSubstr("throttled: power-cap")));
  EXPECT_THAT(to_html(std::array{page_of_recording("h100-quick")}), Not(HasSubstr("Clock and power")));
}

}  // namespace truepeak::report::page_tests
