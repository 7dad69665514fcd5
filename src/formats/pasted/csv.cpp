#include "formats/pasted/csv.hpp"

#include <fmt/core.h>

#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {

CsvDialect CsvDialect::of_header(const Line& line) {
  CsvDialect dialect{.prefix_words = log_prefix_words(line.text)};
  const std::string_view names = trimmed(without_words(line.raw, dialect.prefix_words));
  // Tabs come last, because they may also be padding.
  for (const char separator : {',', ';', '\t'}) {
    if (names.find(separator) == npos) continue;
    dialect.separator = separator;
    break;
  }
  return dialect;
}

CsvRow CsvDialect::split(const Line& line) const {
  CsvRow row{.cells = {""}};
  extend(row, line);
  return row;
}

std::vector<std::string> CsvDialect::headings(const Line& line) const {
  std::vector<std::string> names = split(line).cells;
  while (!names.empty() && names.back().empty()) names.pop_back();
  return names;
}

void CsvDialect::extend(CsvRow& row, const Line& line) const {
  const std::string_view text = without_words(line.raw, prefix_words);
  bool gap = row.open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::string& cell = row.cells.back();
    const char letter = text[at];
    if (letter == separator && !row.open) {
      row.cells.emplace_back();
    } else if (letter == ' ' || letter == '\t') {
      gap = true;
    } else if (letter == '"' && !(row.open && text.substr(at).starts_with("\"\""))) {
      row.open = !row.open && cell.empty();
    } else {
      if (gap && !cell.empty()) cell += ' ';
      gap = false;
      cell += letter;
      if (letter == '"') ++at;
    }
  }
}

void fit_to_columns(CsvRow& row, std::size_t columns, const Line& line) {
  while (row.cells.size() > columns && row.cells.back().empty()) row.cells.pop_back();
  if (row.open || row.cells.size() < columns) throw CutOff(line);
  if (row.cells.size() > columns) {
    line.refuse("the row", line.text, fmt::format("has {} cells for {} columns", row.cells.size(), columns),
                "Put quotes round any value that holds the separator, such as a decimal comma.");
  }
}

}  // namespace truepeak::formats::paste
