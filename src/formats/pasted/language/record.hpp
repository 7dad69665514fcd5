#pragma once

// Named values, whether they come from a table's row, a JSON object, a command line or a log.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pasted/line.hpp"

namespace truepeak::formats::paste {

struct Entry {
  std::string key;    // in lower case
  std::string value;  // in its own case
  std::size_t line = 0;

  Entry(std::string_view its_key, std::string_view its_value, std::size_t its_line);

  // These throw unless the value is of their kind.
  [[nodiscard]] int count() const;
  [[nodiscard]] double amount() const;  // which may be 0
  [[nodiscard]] double token_rate() const;
  [[nodiscard]] std::string name() const;
  [[noreturn]] void refuse(std::string_view problem, const char* help = paste_it_unchanged) const;
};

using Record = std::vector<Entry>;

inline constexpr std::size_t most_entries = 200;

const Entry* entry_of(const Record& record, std::string_view key);
// 0 if there is no such entry.
int count_of(const Record& record, std::string_view key);
// With one space between words, and no Markdown emphasis at its ends. A pattern keeps the asterisks inside it.
std::string plain_value(std::string_view raw);
// How C and Go print the rate of a phase that took no time.
bool is_no_rate(std::string_view value);

// The members that a line shows of JSON objects, but for arrays, objects and a value that is cut off. A JSON library
// cannot read them: a line has lost its escapes, and llama.cpp prints decimal commas in some locales.
Record json_members(const Line& line);
// Whether the line has only numbers and brackets, as an array has that was printed with a line for each element.
bool is_json_filler(const Line& line);

}  // namespace truepeak::formats::paste
