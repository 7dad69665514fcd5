#include "formats/pasted/language/record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

double plain_number(const Entry& entry) {
  const std::optional<double> number = decimal(entry.value);
  if (number) return *number;
  const bool separated = starts_with_digit(entry.value) && entry.value.find_first_of(", '") != npos;
  entry.refuse("is not a plain number", separated ? "Write it with no thousands separator." : paste_it_unchanged);
}

// The value at the start of `rest`, unless it may go on beyond the end of the text.
std::optional<std::string_view> json_scalar(std::string_view rest, bool ended) {
  if (rest.empty() || is_any_of(rest.front(), "[{")) return std::nullopt;
  if (rest.front() == '"') {
    const std::size_t end = rest.find('"', 1);
    return end == npos ? std::nullopt : std::optional(rest.substr(1, end - 1));
  }
  std::size_t end = rest.find_first_of(",}\"");
  while (end != npos && rest[end] == ',' && starts_with_digit(rest.substr(end + 1)))
    end = rest.find_first_of(",}\"", end + 1);
  return end == npos && !ended ? std::nullopt : std::optional(rest.substr(0, end));
}

}  // namespace

Entry::Entry(std::string_view its_key, std::string_view its_value, std::size_t its_line)
    : key(core::lower_case(its_key)), value(plain_value(its_value)), line(its_line) {}

int Entry::count() const {
  constexpr int most = 1'000'000'000;
  // "1.000" may be a thousand, but a spreadsheet's "1.0" is one.
  const std::string_view digits = value.ends_with(".0") ? before(value, ".") : value;
  const std::optional<int> number = is_whole_number(digits) ? core::parse_number<int>(digits) : std::nullopt;
  if (!number || *number > most) refuse(fmt::format("is not a plain whole number up to {}", most));
  return *number;
}

double Entry::amount() const {
  constexpr double most = 1e15;
  const double number = plain_number(*this);
  if (number < 0 || number > most) refuse("is not possible");
  return number;
}

double Entry::token_rate() const {
  constexpr double slowest = 1e-6;
  constexpr double fastest = 1e8;
  const double number = plain_number(*this);
  if (number < slowest || number > fastest) refuse("is not a possible rate of tokens");
  return number;
}

std::string Entry::name() const {
  constexpr std::size_t longest = 200;
  if (value.size() > longest) refuse("is too long");
  return value;
}

void Entry::refuse(std::string_view problem, const char* help) const {
  Line{.number = line}.refuse(fmt::format("the {}", key), value, problem, help);
}

const Entry* entry_of(const Record& record, std::string_view key) {
  const auto found = std::ranges::find(record, key, &Entry::key);
  return found == record.end() ? nullptr : &*found;
}

int count_of(const Record& record, std::string_view key) {
  const Entry* entry = entry_of(record, key);
  return entry == nullptr ? 0 : entry->count();
}

std::string plain_value(std::string_view raw) {
  constexpr std::string_view padding = " \t*`";
  raw = raw.substr(0, raw.find_last_not_of(padding) + 1);
  std::string plain;
  for (const char letter : raw.substr(std::min(raw.find_first_not_of(padding), raw.size()))) {
    if (letter > ' ' || !plain.ends_with(' ')) plain += std::max(letter, ' ');
  }
  return plain;
}

bool is_no_rate(std::string_view value) {
  const std::string word = core::lower_case(value.substr(value.starts_with('+') || value.starts_with('-') ? 1 : 0));
  return word.starts_with("inf") || word.starts_with("nan") || decimal(word) == 0;
}

Record json_members(const Line& line) {
  Record members;
  const std::string_view raw = line.raw;
  for (std::size_t open = raw.find('"'); open != npos;) {
    const std::size_t close = raw.find('"', open + 1);
    if (close == npos) break;
    const std::string_view rest = raw.substr(std::min(raw.find_first_not_of(" \t", close + 1), raw.size()));
    if (rest.starts_with(':')) {
      const std::size_t start = std::min(rest.find_first_not_of(" \t", 1), rest.size());
      if (const auto value = json_scalar(rest.substr(start), line.ended))
        members.emplace_back(raw.substr(open + 1, close - open - 1), *value, line.number);
    }
    open = close;
  }
  return members;
}

bool is_json_filler(const Line& line) { return line.text.find_first_not_of("0123456789.,[]{} ") == npos; }

}  // namespace truepeak::formats::paste
