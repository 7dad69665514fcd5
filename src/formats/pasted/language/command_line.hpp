#pragma once

// A command that was pasted above its output.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "formats/pasted/language/record.hpp"

namespace truepeak::formats::paste {

class CommandLine {
 public:
  // The options on a line that runs one of `programs`, as {"-m", "a.gguf"}, after the program's own name and the word
  // that follows it. Nothing for any other line.
  std::optional<Record> start(const Line& line, std::initializer_list<std::string_view> programs);
  // The options on a line that goes on with the command above it.
  Record continuation(const Line& line);

 private:
  std::size_t last_line_ = 0;
};

// Takes the separators of Windows too.
std::string_view file_name_of(std::string_view path);

}  // namespace truepeak::formats::paste
