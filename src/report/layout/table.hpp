#pragma once

// A table that is composed once, and written for a terminal, in HTML or in Markdown.

#include <string>
#include <vector>

#include "report/layout/text.hpp"

namespace truepeak::report {

// How something stands. The writers show it by a sign or a pattern as well as a colour.
enum class Mark { none, good, warning, bad };

constexpr auto ids_of(Mark /*tag*/) { return std::to_array<std::string_view>({"none", "good", "warning", "bad"}); }

struct Cell {
  Cell(std::string words = "", Mark standing = Mark::none) : text(std::move(words)), mark(standing) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  Mark mark = Mark::none;
  std::string remark;  // of a row's first cell, and shown below it
};

struct Column {
  std::string title;
  bool numeric = false;
  bool prose = false;  // gets a line of its own on a phone
  bool name = false;   // may be long and have no spaces, so the writers make room for it
};

// The writers cut a long table short, so the rows that matter come first. They leave out empty columns.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

// With a mark only where something is wrong, so that it stands out in a table.
Mark mark_of_trouble(core::Verdict verdict);
Cell verdict_cell(core::Verdict verdict);

// The first `most` rows, without the columns that are empty in all of them.
Table abridged(const Table& table, std::size_t most);

// For a terminal, with each column as wide as it needs to be. A last column of prose goes below its row, and
// a name in the first column goes above it if the line has no room.
std::string table_text(const Table& whole, const Style& style = {}, std::string_view indent = "");

}  // namespace truepeak::report
