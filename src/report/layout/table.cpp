#include "report/layout/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace truepeak::report {

namespace {

// A marked number also gets a sign, so that colour never carries the meaning alone.
std::string padded(const Cell& cell, const Column& column, std::size_t width, const Style& style) {
  constexpr std::array colours{core::Verdict::unknown, core::Verdict::healthy, core::Verdict::limited,
                               core::Verdict::suspect};
  const core::Verdict colour = colours.at(static_cast<std::size_t>(cell.mark));
  const std::string text = printable(cell.text);
  const std::string gap(width - std::min(width, text.size()), ' ');
  if (!column.numeric) return paint(text, colour, style) + gap + "  ";
  return gap + paint(text + (cell.mark == Mark::none ? " " : "*"), colour, style) + " ";
}

// Of the names in the first column that leave room for the other columns.
std::size_t widest_that_fits(const Table& table, std::span<const std::size_t> other_widths, std::size_t indent) {
  std::size_t used = indent;
  for (const std::size_t width : other_widths) used += width + 2;
  std::size_t widest = table.columns.front().title.size();
  for (const std::vector<Cell>& row : table.rows) {
    if (used + row.front().text.size() <= line_width) widest = std::max(widest, row.front().text.size());
  }
  return widest;
}

}  // namespace

Mark mark_of_trouble(core::Verdict verdict) {
  if (verdict >= core::Verdict::healthy) return Mark::none;
  return verdict == core::Verdict::limited ? Mark::warning : Mark::bad;
}

Cell verdict_cell(core::Verdict verdict) {
  return {std::string(id_of(verdict)), verdict == core::Verdict::healthy ? Mark::good : mark_of_trouble(verdict)};
}

Table abridged(const Table& table, std::size_t most) {
  const auto rows = std::span(table.rows).first(std::min(most, table.rows.size()));
  Table kept;
  kept.rows.resize(rows.size());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto cell = [&](const std::vector<Cell>& row) { return column < row.size() ? row[column] : Cell(); };
    if (std::ranges::all_of(rows, [&](const auto& row) { return cell(row).text.empty(); })) continue;
    kept.columns.push_back(table.columns[column]);
    for (std::size_t row = 0; row < rows.size(); ++row) kept.rows[row].push_back(cell(rows[row]));
  }
  return kept;
}

std::string table_text(const Table& whole, const Style& style, std::string_view indent) {
  const Table table = abridged(whole, whole.rows.size());
  if (table.columns.empty()) return {};
  const bool has_prose = table.columns.back().prose;
  std::vector<std::size_t> widths;
  std::vector<Cell> titles;
  for (std::size_t column = 0; column < table.columns.size() - (has_prose ? 1 : 0); ++column) {
    titles.emplace_back(table.columns[column].title);
    widths.push_back(titles.back().text.size());
    for (const std::vector<Cell>& row : table.rows) widths.back() = std::max(widths.back(), row[column].text.size());
  }
  if (table.columns.front().name) widths.front() = widest_that_fits(table, std::span(widths).subspan(1), indent.size());
  const auto line_of = [&](const std::vector<Cell>& cells) {
    std::string line(indent);
    for (std::size_t column = 0; column < widths.size(); ++column)
      line += padded(cells[column], table.columns[column], widths[column], style);
    return without_trailing_spaces(line) + "\n";
  };
  std::string text = line_of(titles);
  for (std::vector<Cell> row : table.rows) {
    const std::string below = has_prose ? row.back().text : row.front().remark;
    if (!widths.empty() && row.front().text.size() > widths.front())
      text += wrap(indent, std::exchange(row.front(), {}).text, indent.size() + 2);
    text += line_of(row);
    if (!below.empty()) text += wrap("      ", below, 6);
  }
  return text;
}

}  // namespace truepeak::report
