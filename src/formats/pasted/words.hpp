#pragma once

// Finding words and numbers in a line. Text is in lower case, unless a function says otherwise.

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/text.hpp"

namespace truepeak::formats::paste {

using core::contains;
using core::trimmed;

inline constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }
constexpr bool is_letter(char letter) { return lower(letter) >= 'a' && lower(letter) <= 'z'; }
constexpr bool is_emphasis(char letter) { return letter == '*' || letter == '`'; }  // Markdown's
constexpr bool starts_with_digit(std::string_view text) { return !text.empty() && is_digit(text.front()); }
constexpr bool is_any_of(char letter, std::string_view letters) { return letters.find(letter) != npos; }

constexpr bool is_whole_number(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

template <typename Value, std::size_t size>
std::optional<Value> look_up(const std::pair<std::string_view, Value> (&table)[size], std::string_view key) {
  for (const auto& [name, value] : table) {
    if (name == key) return value;
  }
  return std::nullopt;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

bool is_bus_id(std::string_view word);  // "00000000:3b:00.0"
// One of the ways in which the tools say that they have no value.
bool is_unknown(std::string_view value);

std::string_view without_minus(std::string_view number);
std::string_view first_word(std::string_view text);
std::string_view last_word(std::string_view text);
std::vector<std::string_view> words_of(std::string_view text);
// The same, into a vector that keeps its memory from row to row.
void split_words(std::string_view text, std::vector<std::string_view>& words);
// Empty if there is no such mark.
std::string_view after(std::string_view text, std::string_view mark);
// All of the text if there is no such mark.
std::string_view before(std::string_view text, std::string_view mark);

// A finite number, with a decimal point or a decimal comma. "1,234" could be either of two, and is none.
std::optional<double> decimal(std::string_view text);

// Whether a figure that its tool prints with two decimals has fewer.
bool lacks_decimals(std::string_view figure);

// How many words a logger has put before a heading or a label: times, levels, "[rank0]:", "node7:", "web_1 |".
std::size_t log_prefix_words(std::string_view heading);
// Takes any case and spacing.
std::string_view without_words(std::string_view text, std::size_t count);
std::string_view without_log_prefix(std::string_view heading);

}  // namespace truepeak::formats::paste
