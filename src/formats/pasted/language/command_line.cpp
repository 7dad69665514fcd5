#include "formats/pasted/language/command_line.hpp"

#include <algorithm>

#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

bool is_option(std::string_view word) {
  const std::size_t dashes = word.find_first_not_of('-');
  return (dashes == 1 || dashes == 2) && is_letter(word[dashes]);
}

// Takes the next word off `rest`. Quotes keep its spaces.
std::string_view take_argument(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  const bool quoted = !rest.empty() && is_any_of(rest.front(), "\"'");
  const std::size_t end = std::min(quoted ? rest.find(rest.front(), 1) : rest.find_first_of(" \t"), rest.size());
  const std::string_view word = quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return word;
}

// The word after each option is its value, unless it is an option too.
void add_options(std::string_view rest, const Line& line, Record& options) {
  bool awaits_value = !options.empty();
  while (!rest.empty() && options.size() < most_entries) {
    const std::string_view word = take_argument(rest);
    if (is_one_of(word, {"|", "&&", ";"})) return;
    if (is_option(word)) {
      std::string_view attached = after(word, "=");
      options.emplace_back(before(word, "="), take_argument(attached), line.number);
    } else if (awaits_value && !is_one_of(word, {"^", "`", "\\"})) {
      options.back().value = plain_value(word);
    }
    awaits_value = is_option(word) && !contains(word, "=");
  }
}

}  // namespace

std::optional<Record> CommandLine::start(const Line& line, std::initializer_list<std::string_view> programs) {
  for (const std::string_view program : programs) {
    // A search from the front is the quicker, but a folder may have the program's name too.
    if (!contains(line.text, program)) continue;
    const std::size_t at = line.text.rfind(program);
    const std::string_view tail = before(line.text.substr(at + program.size()), " ");
    if (!is_one_of(tail, {"", ".exe", ".py", "\"", ".exe\""})) continue;
    // Only the raw line has the asterisks of patterns.
    const std::size_t words = words_of(line.text.substr(0, at + program.size())).size();
    Record options{{program, "", line.number}};
    add_options(without_words(line.raw, words), line, options);
    last_line_ = line.number;
    return options;
  }
  return std::nullopt;
}

Record CommandLine::continuation(const Line& line) {
  Record options;
  if (last_line_ == 0 || line.number > last_line_ + 2 || !is_option(first_word(line.text))) return options;
  last_line_ = line.number;
  add_options(line.raw, line, options);
  return options;
}

std::string_view file_name_of(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

}  // namespace truepeak::formats::paste
