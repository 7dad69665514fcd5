#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truepeak::core {

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Without the spaces and tabs at its ends.
std::string_view trimmed(std::string_view text);
// In lower case, for names that people punctuate in many ways.
std::string letters_and_digits(std::string_view text);

// Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

// "1 host", "2 hosts"
std::string count_of(std::integral auto count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

// Sorts as people do, with node2 before node10.
std::string natural_key(std::string name);

void add_sentence(std::string& text, std::string_view sentence);

// Keeps the first of equal sentences.
void remove_repeats(std::vector<std::string>& sentences);

// Nothing unless the whole text is the number.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// Up to three of `names` that `typed` may be a slip for, nearest first.
std::vector<std::string> nearest_names(std::string_view typed, std::span<const std::string> names);

}  // namespace truepeak::core
