#include "formats/matrix_market/matrix_market.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/input.hpp"
#include "support/property.hpp"
#include "unit/pasted_samples.hpp"

namespace truepeak::formats::mtx {
namespace {

using samples::replaced;
using testing::ElementsAre;
using testing::HasSubstr;
using Cells = std::map<std::pair<int, int>, double>;

const std::string real_banner = "%%MatrixMarket matrix coordinate real general\n";
const std::string small_matrix = real_banner + "2 3 3\n2 3 -2.5e1\n1 2 0.5\n2 1 4.0\n";
const Cells small_cells{{{1, 2}, 0.5}, {{2, 1}, 4}, {{2, 3}, -25}};

core::SparseMatrix matrix_in(std::string_view text, std::size_t piece = 1 << 16) {
  const auto source = [&] {
    std::string block(text.substr(0, piece));
    text.remove_prefix(block.size());
    return block;
  };
  return read_matrix_market(source, std::uint64_t{16} << 30U);
}

// Counted from 1. It also checks what SparseMatrix promises.
Cells cells_of(const core::SparseMatrix& matrix) {
  EXPECT_EQ(matrix.row_starts.size(), matrix.rows + 1);
  EXPECT_EQ(matrix.row_starts.back(), matrix.values.size());
  Cells cells;
  std::size_t at = 0;
  for (int row = 1; row <= matrix.rows; ++row) {
    for (int last = -1; static_cast<int>(at) < matrix.row_starts.at(static_cast<std::size_t>(row)); ++at) {
      const int column = matrix.column_of.at(at);
      EXPECT_TRUE(column > std::exchange(last, column) && column < matrix.columns && std::isfinite(matrix.values[at]));
      cells[{row, column + 1}] = matrix.values[at];
    }
  }
  return cells;
}

// Empty if nothing is refused.
std::string complaint_of(const std::function<void()>& read) {
  try {
    read();
  } catch (const core::BadInput& error) {
    return fmt::format("{}. {}", error.what(), error.help());
  }
  return "";
}

std::string complaint_about(const std::string& text) {
  return complaint_of([&] { cells_of(matrix_in(text)); });
}

int any_of(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

RC_GTEST_PROP(MatrixMarket, ReadsEntriesInAnyOrderAndAnyPieces, ()) {
  const auto symmetry = *rc::gen::element<std::string>("general", "symmetric", "skew-symmetric", "hermitian");
  const auto field = *rc::gen::element<std::string>("real", "integer", "complex", "pattern");
  const int rows = any_of(1, *rc::gen::element(9, 3000));
  const int columns = symmetry == "general" ? any_of(1, 9) : rows;
  const int mirror = symmetry == "skew-symmetric" ? -1 : 1;
  Cells expected;
  std::vector<std::string> entries;
  for (int left = any_of(0, 40); left > 0; --left) {
    const int row = any_of(1, rows);
    const int column = any_of(1, columns);
    const int value = field == "pattern" ? 1 : any_of(-99, 99);
    if (row == column && mirror < 0) continue;
    expected[{row, column}] += value;
    if (row != column && symmetry != "general") expected[{column, row}] += mirror * value;
    entries.push_back(fmt::format("{} {} {}{}", row, column, field == "pattern" ? "" : std::to_string(value),
                                  field == "complex" ? " 7" : ""));
  }
  const std::string text = fmt::format("%%MatrixMarket matrix coordinate {} {}\n{} {} {}\n{}", field, symmetry, rows,
                                       columns, entries.size(), fmt::join(entries, "\n"));
  const std::string saved = replaced(text, "\n", *rc::gen::element<std::string>("\n", "\r\n"));
  RC_ASSERT(cells_of(matrix_in(saved, static_cast<std::size_t>(any_of(1, 64)))) == expected);
}

RC_GTEST_PROP(MatrixMarket, ReadsEveryDoubleExactly, (double value)) {
  const std::string written = replaced(fmt::format("{:+.17e}", value), "e", *rc::gen::element<std::string>("E", "D"));
  RC_ASSERT(matrix_in(real_banner + "1 1 1\n1 1 " + written).values.at(0) == value);
}

RC_GTEST_PROP(MatrixMarket, AnswersDamageWithAMatrixOrAPrintableLine, ()) {
  std::string text = small_matrix;
  for (int left = any_of(1, 3); left > 0; --left) {
    const auto at = static_cast<std::size_t>(any_of(1, static_cast<int>(text.size()) - 1));
    const char letter = *rc::gen::oneOf(rc::gen::arbitrary<char>(), rc::gen::elementOf(std::string("019 -e.\n%")));
    text.replace(at, static_cast<std::size_t>(any_of(0, 2)), static_cast<std::size_t>(any_of(0, 2)), letter);
  }
  const std::string complaint = complaint_about(text);
  RC_ASSERT(complaint.empty() || complaint.starts_with("line "));
  RC_ASSERT(std::ranges::all_of(complaint, [](char letter) { return letter >= ' ' && letter <= '~'; }));
}

TEST(MatrixMarket, RefusesAFileCutAnywhereBeforeItsLastValue) {
  for (std::size_t length = 1; length <= small_matrix.rfind("4.0"); ++length) {
    EXPECT_THAT(complaint_about(small_matrix.substr(0, length)), testing::StartsWith("line ")) << length;
  }
}

TEST(MatrixMarket, ReadsArraysColumnByColumn) {
  const auto array = [](const std::string& rest) { return cells_of(matrix_in("%%MatrixMarket matrix array " + rest)); };
  EXPECT_EQ(array("real general\n2 2\n1\n2\n0\n4"), (Cells{{{1, 1}, 1}, {{2, 1}, 2}, {{1, 2}, 0}, {{2, 2}, 4}}));
  EXPECT_EQ(array("complex hermitian\n2 2\n1 0\n2 9\n3 0"),
            (Cells{{{1, 1}, 1}, {{2, 1}, 2}, {{1, 2}, 2}, {{2, 2}, 3}}));
  EXPECT_EQ(array("integer skew-symmetric\n3 3\n1\n2\n3"),
            (Cells{{{2, 1}, 1}, {{3, 1}, 2}, {{3, 2}, 3}, {{1, 2}, -1}, {{1, 3}, -2}, {{2, 3}, -3}}));
}

TEST(MatrixMarket, ReadsTheWaysInWhichFilesAreSaved) {
  const std::pair<const char*, const char*> changes[] = {
      {" ", "\t"}, {"\n", " % why\n\n% Zo\xEB\n  "}, {"e1", "D+01"},     {"0.5", "+.5"},
      {"%%", "%"}, {"%%", "\xEF\xBB\xBF%%"},         {"real", "DOUBLE"}, {"%%", "\n% from a colleague\n%%"}};
  EXPECT_EQ(cells_of(matrix_in(samples::as_utf16(small_matrix), 3)), small_cells);
  for (const auto& [from, to] : changes)
    EXPECT_EQ(cells_of(matrix_in(replaced(small_matrix, from, to))), small_cells) << to;
  EXPECT_THAT(matrix_in(real_banner + "1 1 1\n1 1 1e-400").values, ElementsAre(0));
}

TEST(MatrixMarket, NamesTheFaultAndItsLine) {
  const std::array<const char*, 3> faults[] = {
      {"0.5", "0,5", "line 4: the value '0,5' is not a number, in '1 2 0,5'. write numbers as in"},
      {"1 2 0.5", "1,2,0.5", "line 4: the row '1,2,0.5' is not a plain whole number"},
      {"1 2 0.5", "1;2;0.5", "only spaces or tabs between them"},
      {"0.5", "0 5", "line 4: there are more fields than the banner calls for"},
      {"0.5", "NaN", "line 4: the value is not finite"},
      {"0.5", "1e999", "line 4: the value is not finite"},
      {"0.5", "\x1B[2J", R"(line 4: the value '\x1B[2J' is not a number)"},
      {" 0.5", "", "line 4: the value is missing, in '1 2'"},
      {"1 2 0", "0 2 0", "line 4: the row is 0"},
      {"1 2 0", "1 4 0", "line 4: column 4 is beyond the 3"},
      {"1 2 0", "-1 2 0", "line 4: the row '-1' is not a plain whole number"},
      {"1 2 0", "1.5 2 0", "line 4: the row '1.5' is not a plain whole number"},
      {"2 3 3", "2 3 4", "line 5: the file ends after 3 of its 4 entries"},
      {"2 3 3", "2 3 2", "line 5: there is more after the 2 entries"},
      {"2 3 3", "2 3", "line 2: the number of entries is missing"},
      {"general", "symmetric", "line 2: a matrix with a symmetry must be square"},
      {"general\n2 3 3\n2 3", "skew-symmetric\n3 3 3\n2 2", "line 3: the diagonal"},
      {"real", "complex", "line 3: the imaginary part is missing"},
      {"coordinate", "array", "line 2: the size line has too many fields"},
      {"matrix", "vector", "line 1: the object 'vector' is not supported"},
      {"%%MatrixMarket", "%", "line 2: the banner is missing"},
      {"1 2 0.5\n2 1 4.0", "1 2 1e308\n1 2 1e308", "at row 1, column 2 is not finite"}};
  for (const auto& [from, to, complaint] : faults) {
    const std::string text = replaced(small_matrix, from, to);
    EXPECT_THAT(complaint_about(text), HasSubstr(complaint));
    EXPECT_THAT(complaint_of([&] { matrix_in(replaced(text, "\n", "\r\n"), 2); }), HasSubstr(complaint));
  }
  EXPECT_THAT(complaint_about(std::string(257, '\0') + "ustar"), HasSubstr("tar xf"));
  EXPECT_THAT(complaint_about(""), HasSubstr("it is empty"));
}

TEST(MatrixMarket, RefusesWhatIsTooLargeAtItsSizeLine) {
  EXPECT_THAT(complaint_about(real_banner + "2147483648 1 1"), HasSubstr("line 2: 2147483648 rows are too many"));
  EXPECT_THAT(complaint_about(real_banner + "9 9 99999999999999999999"), HasSubstr("is too large"));
  EXPECT_THAT(complaint_about(real_banner + "9 9 2000000000"), HasSubstr("needs 52.2 GiB of memory, and 16.0 GiB"));
  EXPECT_THAT(complaint_about(real_banner + "2000000000 9 1\n1 1 1"), HasSubstr("2000000000 rows are empty"));
  EXPECT_THAT(complaint_about(real_banner + "500000000 9 500000000\n1 1 1"), HasSubstr("ends after 1 of"));
  EXPECT_THAT(complaint_about("%%MatrixMarket matrix array real symmetric\n50000 50000"),
              HasSubstr("2500000000 entries are too many"));
}

TEST(MatrixMarket, LimitsTheLengthOfALine) {
  EXPECT_EQ(cells_of(matrix_in(small_matrix + std::string(longest_line, '%') + "\n")), small_cells);
  EXPECT_THAT(complaint_about(small_matrix + std::string(longest_line + 1, '%')),
              HasSubstr("line 6: the line is longer"));
}

TEST(MatrixMarket, NotesHowTheMatrixDiffersFromItsFile) {
  const auto notes = [](const std::string& rest) {
    return matrix_in("%%MatrixMarket matrix coordinate " + rest).notes;
  };
  EXPECT_THAT(notes("real symmetric\n2 2 1\n1 2 5"), ElementsAre());
  EXPECT_THAT(notes("complex general\n1 1 1\n1 1 5 6"), ElementsAre(HasSubstr("timed as a real matrix")));
  EXPECT_THAT(notes("real symmetric\n2 2 2\n1 2 5\n2 1 5"), ElementsAre(HasSubstr("2 of 4"), HasSubstr("triangles")));
}

class MatrixFiles : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string saved(const std::string& name, const std::string& bytes) {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return (folder_ / name).string();
  }

  std::string gzipped(const std::string& text) {
    const std::string path = saved("scratch", "");
    gzFile file = gzopen(path.c_str(), "wb");
    gzputs(file, text.c_str());
    gzclose(file);
    return samples::bytes_of(path);
  }

  static std::string complaint_at(const std::string& path) {
    return complaint_of([&] { cli::read_matrices({&path, 1}); });
  }

 private:
  std::filesystem::path folder_ = testing::TempDir() + fmt::format("truepeak-matrices-{}", getpid());
};

TEST_F(MatrixFiles, AreReadPlainOrGzippedUnderDistinctNames) {
  const std::string packed = saved("a.mtx.gz", gzipped(small_matrix));
  const std::vector paths{packed, saved("old/b.mtx", small_matrix), saved("new/b.mtx", small_matrix), packed};
  std::vector<std::string> names;
  for (const auto& matrix : cli::read_matrices(paths)) {
    EXPECT_EQ(cells_of(*matrix), small_cells);
    names.push_back(matrix->name);
  }
  EXPECT_THAT(names, ElementsAre("a.mtx.gz", paths[1], paths[2]));
}

TEST_F(MatrixFiles, AreRefusedWhenTheirGzipDataIsDamaged) {
  std::string packed = gzipped(small_matrix);
  for (std::size_t length = 2; length < packed.size(); ++length) {
    EXPECT_THAT(complaint_at(saved("a.gz", packed.substr(0, length))), HasSubstr("a.gz': its gzip data is cut short"));
  }
  packed[packed.size() - 6] ^= 1;  // in the checksum
  EXPECT_THAT(complaint_at(saved("a.gz", packed)), HasSubstr("corrupt"));
  EXPECT_THAT(complaint_at(saved("a.gz", "") + ".absent"), HasSubstr("No such file"));
}

TEST_F(MatrixFiles, GiveTheValuesOfTheirIndex) {
  const std::filesystem::path folder = PROJECT_ROOT "/../shared/files/mtx";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the third-party files are not at " << folder;
  for (const nlohmann::json& entry : nlohmann::json::parse(samples::bytes_of(folder / "index.json"))) {
    const std::string path = (folder / entry["file"].get<std::string>()).string();
    SCOPED_TRACE(path);
    if (entry["valid"] == false) {
      EXPECT_THAT(complaint_at(path), HasSubstr(path + "': line "));
      continue;
    }
    const auto matrix = cli::read_matrices({&path, 1}).at(0);
    EXPECT_EQ(matrix->rows, entry["rows"].get<int>());
    EXPECT_EQ(matrix->columns, entry["columns"].get<int>());
    EXPECT_EQ(cells_of(*matrix).size(), entry["nonzeros"].get<std::size_t>());
    EXPECT_NEAR(std::accumulate(matrix->values.begin(), matrix->values.end(), 0.0), entry["sum"].get<double>(), 1e-7);
  }
}

}  // namespace
}  // namespace truepeak::formats::mtx
