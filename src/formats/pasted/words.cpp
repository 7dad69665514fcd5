#include "formats/pasted/words.hpp"

#include <cmath>
#include <string>

#include "core/base/text.hpp"

namespace truepeak::formats::paste {
namespace {

bool is_log_word(std::string_view word) {
  const bool unit = word.starts_with('[') && is_one_of(before(word, "]"), {"[w", "[mhz", "[%", "[mib", "[us", "[ms"});
  return !unit && (is_digit(word.front()) || is_any_of(word.back(), ":]|>#$") ||
                   is_one_of(word, {"-", "//", "info", "debug", "notice", "warn", "warning", "error", "stdout", "f"}));
}

}  // namespace

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

bool is_bus_id(std::string_view word) {
  return word.size() >= 7 && word.find_first_not_of("0123456789abcdef:.") == npos && word[word.size() - 5] == ':' &&
         word[word.size() - 2] == '.';
}

bool is_unknown(std::string_view value) {
  if (starts_with_digit(value)) return false;
  return (value.starts_with('[') && value.ends_with(']')) ||
         is_one_of(value, {"", "-", "n/a", "err!", "not supported", "not found", "unknown error", "gpu is lost",
                           "gpu requires reset", "insufficient permissions", "function not found",
                           "requested functionality has been deprecated"});
}

std::string_view without_minus(std::string_view number) { return number.substr(number.starts_with('-') ? 1 : 0); }

std::string_view first_word(std::string_view text) { return before(trimmed(text), " "); }

std::string_view last_word(std::string_view text) {
  text = trimmed(text);
  return text.substr(text.rfind(' ') + 1);
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  split_words(text, words);
  return words;
}

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && text[end] != ' ') ++end;
    if (end > start) words.emplace_back(text.data() + start, end - start);
  }
}

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return text.substr(at == npos ? text.size() : at + mark.size());
}

std::string_view before(std::string_view text, std::string_view mark) { return text.substr(0, text.find(mark)); }

std::optional<double> decimal(std::string_view text) {
  std::string pointed(text);
  if (const std::size_t comma = text.find(','); comma != npos) {
    if (text.size() - comma == 4) return std::nullopt;
    pointed[comma] = '.';
  }
  const auto value = core::parse_number<double>(pointed);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

bool lacks_decimals(std::string_view figure) {
  return figure.size() - std::min(figure.find_first_of(".,"), figure.size()) < std::string_view(".00").size();
}

std::size_t log_prefix_words(std::string_view heading) {
  constexpr std::size_t longest_prefix = 12;
  std::size_t count = 0;
  for (std::size_t word = 1; word <= longest_prefix && contains(heading, " "); ++word) {
    if (is_log_word(first_word(heading))) count = word;
    heading = after(heading, " ");
  }
  return count;
}

std::string_view without_words(std::string_view text, std::size_t count) {
  for (; count > 0; --count) {
    const std::size_t end = text.find_first_of(" \t", text.find_first_not_of(" \t"));
    text.remove_prefix(end == npos ? text.size() : end + 1);
  }
  return text;
}

std::string_view without_log_prefix(std::string_view heading) {
  return without_words(heading, log_prefix_words(heading));
}

}  // namespace truepeak::formats::paste
