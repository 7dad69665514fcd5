#include "core/board_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "core/catalog.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace truepeak::core {
namespace {

// A run of letters, or a number with the single letter before it: "rtx", "4090", "a100", "80", "gb".
std::set<std::string> words_of(std::string_view name) {
  const std::string text = lower_case(name);
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  std::set<std::string> words;
  for (auto start = text.begin(); start != text.end();) {
    auto end = std::find_if_not(start, text.end(), is_letter);
    if (end - start <= 1) end = std::find_if_not(end, text.end(), is_digit);
    if (end != start) words.emplace(start, end);
    start = std::max(end, start + 1);
  }
  for (const char* brand : {"nvidia", "geforce", "tesla", "gpu", "generation"}) words.erase(brand);
  return words;
}

std::set<std::string> without_series(std::set<std::string> words) {
  for (const char* series : {"rtx", "gtx"}) words.erase(series);
  return words;
}

bool has_words(std::string_view name, const std::set<std::string>& wanted) {
  return std::ranges::includes(words_of(name), wanted);
}

std::vector<const Board*> boards_named(std::string_view name) {
  const auto same = [lower = lower_case(name)](const std::string& other) { return lower_case(other) == lower; };
  const auto words = words_of(name);
  if (words.empty()) return {};
  const std::function<bool(const Board&)> strictest_first[] = {
      [&](const Board& board) { return same(board.name); },
      [&](const Board& board) { return std::ranges::any_of(board.driver_names, same); },
      [&](const Board& board) {
        return has_words(board.name, words) && without_series(words_of(board.name)) == without_series(words);
      },
      [&](const Board& board) {
        return has_words(fmt::format("{} {}", board.name, fmt::join(board.driver_names, " ")), words);
      },
  };
  std::vector<const Board*> found;
  for (const auto& matches : strictest_first) {
    for (const Board& board : boards()) {
      if (matches(board)) found.push_back(&board);
    }
    if (!found.empty()) break;
  }
  return found;
}

}  // namespace

const Board& find_board(std::string_view name) {
  const auto found = boards_named(name);
  if (found.size() == 1) return *found.front();

  std::vector<std::string> names;
  if (!found.empty()) {
    for (const Board* board : found) names.push_back(board->name);
    throw BadInput(fmt::format("'{}' names {} boards", name, found.size()),
                   fmt::format("choose one of '{}'", fmt::join(names, "', '")));
  }
  for (const Board& board : boards()) names.push_back(board.name);
  const auto nearest = nearest_names(name, names);
  throw BadInput(fmt::format("unknown board '{}'", name),
                 nearest.empty() ? "`truepeak list --boards` prints the catalog"
                                 : fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '")));
}

}  // namespace truepeak::core
