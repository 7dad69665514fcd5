#include <gmock/gmock.h>

#include "report/tables/csv_cell.hpp"
#include "report/tables/sheet.hpp"

namespace truepeak::report {

TEST(CsvCell, AFormulaStaysText) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text(" @SUM(A1)"), " '@SUM(A1)");
  EXPECT_EQ(csv_text("\t+1"), "?+1");
  EXPECT_EQ(csv_text("a;-2"), "\"a;'-2\"");
  EXPECT_EQ(csv_text("data=random a-b"), "data=random a-b");
}

TEST(CsvCell, QuotesAreDoubled) { EXPECT_EQ(csv_text("a \"b\", c"), "\"a \"\"b\"\", c\""); }

TEST(CsvCell, AnUnknownNumberIsEmpty) {
  EXPECT_EQ(csv_number(-0.25), "-0.25");
  EXPECT_EQ(csv_number(std::nullopt), "");
  EXPECT_EQ(csv_number(std::nan("")), "");
}

TEST(Prometheus, ACauseWithTwoStepsIsOneSeries) {
  const core::Ledger ledger{.steps = {{core::Cause::alignment, 8, 4}, {core::Cause::alignment, 4, 1}}};
  const Sheet sheet{.command = "gemm",
                    .devices = {{.verdict = core::Verdict::healthy, .rows = {{.id = "a", .ledger = ledger}}}}};
  EXPECT_THAT(
      to_prometheus({&sheet, 1}),
      testing::HasSubstr("gauge\ntruepeak_ledger_step_ratio{command=\"gemm\",id=\"a\",cause=\"alignment\"} 0.125\n#"));
}

TEST(Prometheus, ARunWithoutDevicesStillHasItsTime) {
  const Sheet sheet{.command = "watch", .time = "2024-03-01T01:02:03Z"};
  EXPECT_THAT(to_prometheus({&sheet, 1}),
              testing::EndsWith("truepeak_run_timestamp_seconds{command=\"watch\"} 1709254923\n"));
}

}  // namespace truepeak::report
