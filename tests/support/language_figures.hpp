#pragma once

// What the tests of language models and of quantizations share.

#include <algorithm>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "core/base/errors.hpp"

using Figures = std::map<std::string, std::string>;

inline std::vector<std::string> comma_separated_cells(const std::string& line) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == ',' && !quoted) {
      cells.emplace_back();
    } else if (letter != '\r') {
      cells.back() += letter;
    }
  }
  return cells;
}

// The rows of a table that others published, by column. None where the third-party files are absent.
inline std::vector<Figures> language_figures(const std::string& table) {
  std::ifstream file(PROJECT_ROOT "/../shared/llm/" + table);
  std::string line;
  std::getline(file, line);
  const auto columns = comma_separated_cells(line);
  std::vector<Figures> rows;
  while (std::getline(file, line)) {
    const auto cells = comma_separated_cells(line);
    Figures& row = rows.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) row[columns[i]] = cells.at(i);
  }
  return rows;
}

inline double median_of_errors(std::vector<double> errors) {
  std::ranges::sort(errors);
  return errors.at(errors.size() / 2);
}

// The message and the help of the BadInput that `call` throws. Empty if it throws none.
template <typename Call>
std::string complaint_of(const Call& call) {
  try {
    call();
  } catch (const truepeak::core::BadInput& error) {
    return error.what() + (": " + error.help());
  }
  return "";
}
