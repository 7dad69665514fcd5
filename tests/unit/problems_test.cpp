// The checks of the workloads, against answers that are worked out here by the definitions.

#include <complex>
#include <numbers>

#include "measure/problems/factorization.hpp"
#include "measure/problems/picture.hpp"
#include "measure/problems/sparse_product.hpp"
#include "measure/problems/transforms.hpp"
#include "measure/workload.hpp"
#include "support/property.hpp"

namespace truepeak::measure {
namespace {

std::size_t any_index(std::size_t end) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end)); }

std::vector<float> transformed(const Transforms<float>& problem, const std::vector<float>& input) {
  const std::size_t length = problem.length();
  const std::size_t points = problem.points();
  std::vector<float> output;
  for (std::size_t at = 0; at < points * problem.batch(); ++at) {
    std::complex<double> sum;
    for (std::size_t n = 0, k = at % points, first = at - k; n < points; ++n) {
      const std::size_t turns = k % length * (n % length) + k / length * (n / length);
      sum += std::complex<double>(input[2 * (first + n)], input[2 * (first + n) + 1]) *
             std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(turns) / static_cast<double>(length));
    }
    output.insert(output.end(), {static_cast<float>(sum.real()), static_cast<float>(sum.imag())});
  }
  return output;
}

RC_GTEST_PROP(Transforms, TheRightOutputPassesAndAnyOneWrongValueFails, (bool two_sides)) {
  const Benchmark benchmark{.id = two_sides ? "fft.2d" : "fft.1d",
                            .chosen = {.size = 2 + any_index(two_sides ? 5 : 30)}};
  Transforms<float> problem(benchmark, 400, core::Data::random);
  std::vector<float> output = transformed(problem, problem.input());
  problem.check(output);
  output[any_index(output.size())] += 0.01F;
  RC_ASSERT_THROWS_AS(problem.check(output), WrongResult);

  std::vector<float> misread = problem.input();
  misread[any_index(misread.size())] += 0.01F;
  RC_ASSERT_THROWS_AS(problem.check(transformed(problem, misread)), WrongResult);
}

TEST(Transforms, TwoValuesInEachOthersPlaceFail) {
  Transforms<float> problem({.id = "fft.1d", .chosen = {.size = 16}}, 1024, core::Data::random);
  std::vector<float> output = transformed(problem, problem.input());
  std::swap_ranges(output.begin() + 2, output.begin() + 4, output.begin() + 16);
  EXPECT_THROW(problem.check(output), WrongResult);
}

RC_GTEST_PROP(SparseProduct, TheRightRowsPassAndAnyOneWrongRowFails, ()) {
  core::SparseMatrix a{.rows = 1 + static_cast<std::int32_t>(any_index(20)),
                       .columns = 1 + static_cast<std::int32_t>(any_index(40))};
  for (std::int32_t row = 0; row < a.rows; ++row) {
    const double density = any_between(-0.5, 1.5);
    for (std::int32_t column = 0; column < a.columns; ++column) {
      if (a.column_of.empty() || std::fmod(column * 0.618, 1) < density) a.column_of.push_back(column);
    }
    a.row_starts.push_back(static_cast<std::int32_t>(a.column_of.size()));
  }
  SparseProduct<float> problem({.matrix = std::make_shared<core::SparseMatrix>(a)}, core::Data::random);
  problem.fill();
  std::vector<float> y(static_cast<std::size_t>(a.rows));
  for (std::size_t entry = 0; entry < a.column_of.size(); ++entry) {
    const auto row =
        std::ranges::upper_bound(a.row_starts, static_cast<std::int32_t>(entry)) - a.row_starts.begin() - 1;
    y[static_cast<std::size_t>(row)] +=
        problem.values()[entry] * problem.x()[static_cast<std::size_t>(a.column_of[entry])];
  }
  problem.check(y);
  y[any_index(y.size())] += 0.01F;
  RC_ASSERT_THROWS_AS(problem.check(y), WrongResult);
}

TEST(SparseProduct, ColumnsThatAreNeverReadAreNoTraffic) {
  const core::SparseMatrix wide{.rows = 2, .columns = 1000, .row_starts = {0, 2, 4}, .column_of = {7, 900, 7, 900}};
  const SparseProduct<double> problem({.matrix = std::make_shared<core::SparseMatrix>(wide)}, core::Data::random);
  EXPECT_EQ(problem.footprint().bytes, 4 * (8 + 4) + 3 * 4 + 2 * 8 + 2 * 8);
}

TEST(Transforms, OneThatTheHostCannotHoldIsRefused) {
  EXPECT_THROW(Transforms<double>({.id = "fft.2d", .chosen = {.size = 1U << 22U}}, 0, core::Data::random), CannotRun);
}

TEST(SparsePatterns, AreValidAndDifferInHowTheyScatter) {
  std::map<std::string, double> sectors_an_entry;
  for (const char* kind : {"stencil", "power-law", "circuit"}) {
    const core::SparseMatrix a = sparse_pattern(kind);
    ASSERT_EQ(std::ssize(a.row_starts), a.rows + 1);
    for (std::size_t row = 0; row + 1 < a.row_starts.size(); row += 97) {
      const std::vector columns(a.column_of.begin() + a.row_starts[row], a.column_of.begin() + a.row_starts[row + 1]);
      ASSERT_TRUE(std::ranges::adjacent_find(columns, std::greater_equal<>{}) == columns.end() && columns.at(0) >= 0 &&
                  columns.back() < a.columns)
          << kind;
    }
    sectors_an_entry[kind] = gathered_sectors(a, 4) / static_cast<double>(a.column_of.size());
  }
  EXPECT_LT(sectors_an_entry["stencil"], 0.05);
  EXPECT_GT(sectors_an_entry["power-law"], 0.9);
}

TEST(Factorization, CholeskyPassesAndFailsOnOneWrongEntryOrAComplaint) {
  constexpr std::size_t n = 64;
  Factorization<float> problem({.id = "solver.cholesky"}, n, core::Data::random);
  std::vector<float> l = problem.input();
  for (std::size_t column = 0; column < n; ++column) {
    const float root = std::sqrt(l[column * n + column]);
    for (std::size_t row = column; row < n; ++row) l[column * n + row] /= root;
    for (std::size_t later = column + 1; later < n; ++later) {
      for (std::size_t row = later; row < n; ++row) l[later * n + row] -= l[column * n + row] * l[column * n + later];
    }
  }
  problem.check(0, l, {}, {});
  EXPECT_THROW(problem.check(3, l, {}, {}), WrongResult);
  l[5 * n + 40] += 1;
  EXPECT_THROW(problem.check(0, l, {}, {}), WrongResult);
}

TEST(Factorization, AMatrixThatWasLeftAloneFailsAndSoDoesAWildPivot) {
  constexpr std::int64_t n = 64;
  std::vector<std::int64_t> pivots(n, n);
  for (const char* id : {"solver.lu", "solver.qr", "solver.cholesky"}) {
    Factorization<double> problem({.id = id}, n, core::Data::random);
    EXPECT_THROW(problem.check(0, problem.input(), pivots, std::vector<double>(n)), WrongResult) << id;
  }
  pivots[3] = 1'000'000;
  Factorization<double> lu({.id = "solver.lu"}, n, core::Data::random);
  EXPECT_THROW(lu.check(0, lu.input(), pivots, {}), WrongResult);
}

TEST(Picture, ConstantImagesGiveWhatTheDefinitionsSay) {
  const auto first_values = [](const char* id) { return Picture({.id = id}, 65536, core::Data::ones).expected_row(0); };
  EXPECT_EQ(first_values("image.resize"), std::vector<double>(256, 1));
  EXPECT_NEAR(first_values("image.colour").at(0), 16.859, 1e-9);
  EXPECT_NEAR(first_values("image.colour").at(1), 128, 1e-9);
  EXPECT_EQ(first_values("image.histogram").at(1), 256 * 256);
}

TEST(Picture, AnOutputThatWasNotWrittenFails) {
  for (const char* id : {"image.convolve", "image.resize", "image.colour", "image.histogram"}) {
    Picture problem({.id = id}, 65536, core::Data::random);
    const auto poison = [&](int /*row*/) {
      return std::vector<std::uint8_t>(static_cast<std::size_t>(problem.output_row_bytes()), 0xFF);
    };
    EXPECT_THROW(problem.check(poison), WrongResult) << id;
  }
}

}  // namespace
}  // namespace truepeak::measure
