// Parses JSON as Python writes it, within limits.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/errors.hpp"
#include "formats/model/config/config.hpp"
#include "formats/model/model_file.hpp"
#include "formats/model/words.hpp"
#include "formats/text/decoder.hpp"

namespace truepeak::formats::model {
namespace {

constexpr int deepest_config = 32;
constexpr int most_config_values = 1'000'000;

// The place after the string that opens at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at + 1, text.size());
}

// The length of a word that Python writes for a float and that JSON lacks, or 0.
std::size_t python_float_at(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

// Such a word becomes a string, which is refused only where a number is needed. The library's parser has no limits, so
// they are checked here, before it allocates anything.
std::string strict_json(std::string_view text) {
  std::string strict;
  int depth = 0;
  int values = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (const std::size_t length = python_float_at(text.substr(at))) {
      strict += "\"\"";
      at += length;
      continue;
    }
    const bool opens = letter == '{' || letter == '[';
    if (opens && ++depth > deepest_config)
      throw core::BadInput(fmt::format("it is nested more than {} deep", deepest_config), give_a_model_file);
    if (letter == '}' || letter == ']') --depth;
    if ((opens || letter == ',') && ++values > most_config_values)
      throw core::BadInput(fmt::format("it has more than {} values", most_config_values), give_a_model_file);
    const std::size_t next = letter == '"' ? end_of_string(text, at) : at + 1;
    strict += text.substr(at, next - at);
    at = next;
  }
  return strict;
}

}  // namespace

nlohmann::json parse_config(std::string bytes) {
  if (bytes.size() > largest_model_config)
    throw core::BadInput(
        fmt::format("it is no GGUF file, and a config.json has at most {} MiB", largest_model_config >> 20U),
        give_a_model_file);
  const std::string text = text_of(std::move(bytes));
  refuse_failed_download(text);
  // The library would take a zero byte for the end of the text.
  if (text[text.find_first_not_of(" \t\r\n")] != '{' || text.find('\0') != std::string::npos)
    throw core::BadInput("it is neither a GGUF file nor a JSON object", give_a_model_file);
  const std::string strict = strict_json(text);
  try {
    return nlohmann::json::parse(strict);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > strict.size()) throw core::BadInput("it is cut short", "download it again");
    const auto line = std::ranges::count(std::string_view(strict).substr(0, error.byte - 1), '\n') + 1;
    throw core::BadInput(fmt::format("line {} is not valid JSON", line));
  } catch (const nlohmann::json::out_of_range&) {
    throw core::BadInput("it has a number that is too large to read");
  }
}

}  // namespace truepeak::formats::model
