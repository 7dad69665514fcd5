#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

struct CsvRow {
  std::vector<std::string> cells;  // trimmed, and with one space between words
  bool open = false;               // it ends inside quotes
};

// How a header is written, which its rows share.
struct CsvDialect {
  char separator = ',';
  std::size_t prefix_words = 0;  // a log's

  static CsvDialect of_header(const Line& line);
  [[nodiscard]] CsvRow split(const Line& line) const;
  // Without the empty cells that spreadsheets add beyond the last column.
  [[nodiscard]] std::vector<std::string> headings(const Line& line) const;
  // Adds the next line to a row that is open.
  void extend(CsvRow& row, const Line& line) const;
};

// Drops the empty cells that spreadsheets add beyond the last column. Throws if the row is then of another length.
void fit_to_columns(CsvRow& row, std::size_t columns, const Line& line);

}  // namespace truepeak::formats::paste
