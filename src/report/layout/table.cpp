#include "report/layout/table.hpp"

#include <algorithm>
#include <array>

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

Table fitted(Table table, std::size_t width) {
  constexpr std::string_view ellipsis = "...";
  constexpr std::size_t shortest_name = 12;
  std::vector<std::size_t> names(table.columns.size());
  std::size_t needed = 0;
  for (std::size_t column = 0; column < names.size() && !table.columns[column].prose; ++column) {
    std::size_t widest = table.columns[column].title.size();
    for (const std::vector<Cell>& row : table.rows) widest = std::max(widest, row[column].text.size());
    needed += widest + (column > 0 ? 2 : 0);
    if (table.columns[column].name) names[column] = widest;
  }
  for (; needed > width && std::ranges::max(names) > shortest_name; --needed) --*std::ranges::max_element(names);
  for (std::vector<Cell>& row : table.rows) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (table.columns[column].name && row[column].text.size() > names[column])
        row[column].text = clipped(row[column].text, names[column] - ellipsis.size(), ellipsis);
    }
  }
  return table;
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
  const auto line_of = [&](const std::vector<Cell>& cells) {
    std::string line(indent);
    for (std::size_t column = 0; column < widths.size(); ++column)
      line += padded(cells[column], table.columns[column], widths[column], style);
    return without_trailing_spaces(line) + "\n";
  };
  std::string text = line_of(titles);
  for (const std::vector<Cell>& row : table.rows) {
    text += line_of(row);
    if (has_prose && !row.back().text.empty()) text += wrap("      ", row.back().text, 6);
  }
  return text;
}

}  // namespace truepeak::report
