#include "core/base/table.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "core/base/text.hpp"

namespace truepeak::core {

std::string Row::text(std::string_view column) const { return std::string(cells_.at(column)); }

std::vector<std::string> Row::list(std::string_view column) const {
  const auto parts = split(cells_.at(column), '|');
  return {parts.begin(), parts.end()};
}

std::optional<double> Row::maybe_number(std::string_view column) const {
  if (cells_.at(column).empty()) return std::nullopt;
  return number(column);
}

double Row::number(std::string_view column) const {
  if (const auto value = parse_number<double>(cells_.at(column))) return *value;
  throw std::logic_error(fmt::format("catalog: {} is '{}', not a number", column, cells_.at(column)));
}

std::vector<Row> read_table(std::string_view text) {
  const auto lines = split(text, '\n');
  const auto header = split(lines.at(0), '\t');
  std::vector<Row> rows;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const auto values = split(lines[line], '\t');
    if (values.empty()) continue;
    if (values.size() != header.size()) {
      throw std::logic_error(
          fmt::format("catalog: line {} has {} cells, not {}", line + 1, values.size(), header.size()));
    }
    std::map<std::string_view, std::string_view> cells;
    for (std::size_t i = 0; i < header.size(); ++i) cells[header[i]] = values[i];
    rows.emplace_back(std::move(cells));
  }
  return rows;
}

}  // namespace truepeak::core
