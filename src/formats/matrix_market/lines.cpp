#include "formats/matrix_market/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"

namespace truepeak::formats::mtx {
namespace {

constexpr const char* plain_numbers = "write numbers as in 12 and 1234.5, with only spaces or tabs between them";

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

}  // namespace

bool Lines::advance() {
  std::size_t length = ahead_.find('\n');
  while (length == std::string_view::npos && !at_end_ && ahead_.size() <= longest_line) {
    refill();
    length = ahead_.find('\n');
  }
  text_ = ahead_.substr(0, length);
  if (ahead_.empty()) return false;
  ahead_.remove_prefix(std::min(text_.size() + 1, ahead_.size()));
  ++number_;
  if (text_.ends_with('\r')) text_.remove_suffix(1);
  if (text_.size() > longest_line) refuse("the line is longer than " + core::format_bytes(longest_line));
  fields_ = text_;
  skip_to_field(0);
  return true;
}

bool Lines::advance_to_fields() {
  while (advance()) {
    if (has_fields()) return true;
  }
  return false;
}

void Lines::refill() {
  std::string block = source_();
  at_end_ = block.empty();
  buffer_.erase(0, buffer_.size() - ahead_.size());
  buffer_ += decoder_.decode(std::move(block), at_end_);
  ahead_ = buffer_;
}

void Lines::skip_to_field(std::size_t from) {
  while (from < fields_.size() && is_blank(fields_[from])) ++from;
  fields_.remove_prefix(from);
}

template <typename Number>
bool Lines::take_plain(Number& value) {
  const auto [stop, error] = std::from_chars(fields_.data(), fields_.data() + fields_.size(), value);
  const auto length = static_cast<std::size_t>(stop - fields_.data());
  if (error != std::errc{} || (length < fields_.size() && !is_blank(*stop))) return false;
  skip_to_field(length);
  return true;
}

std::string_view Lines::take_word(std::string_view what) {
  if (fields_.empty()) refuse(fmt::format("the {} is missing", what));
  const std::string_view word(fields_.begin(), std::ranges::find_if(fields_, is_blank));
  skip_to_field(word.size());
  return word;
}

std::uint64_t Lines::take_whole(std::string_view what) {
  if (std::uint64_t value = 0; take_plain(value)) return value;
  const std::string_view word = take_word(what);
  if (word.find_first_not_of("0123456789") == std::string_view::npos)
    refuse(fmt::format("the {} {} is too large", what, excerpt(word)));
  refuse(fmt::format("the {} {} is not a plain whole number", what, excerpt(word)), plain_numbers);
}

double Lines::take_real(std::string_view what) {
  double value = 0;
  if (!take_plain(value)) {
    // Unlike from_chars, strtod takes a plus sign, and tells an underflow (zero) from an overflow (infinite).
    const std::string_view word = take_word(what);
    std::string number(word);
    std::ranges::replace(number, 'D', 'E');  // as Fortran prints a double's exponent
    char* stop = nullptr;
    value = std::strtod(number.c_str(), &stop);
    if (stop != number.c_str() + number.size())
      refuse(fmt::format("the {} {} is not a number", what, excerpt(word)), plain_numbers);
  }
  if (!std::isfinite(value))
    refuse(fmt::format("the {} is not finite", what), "the file may be damaged; replace that value");
  return value;
}

void Lines::refuse(std::string_view fault, std::string help) const {
  if (number_ == 0) throw core::BadInput("it is empty");
  throw core::BadInput(fmt::format("line {}: {}{}", number_, fault, text_.empty() ? "" : ", in " + excerpt(text_)),
                       std::move(help));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_shown = 80;
  std::string shown;
  for (const char letter : text.substr(0, most_shown)) {
    if (letter >= ' ' && letter <= '~') {
      shown += letter;
    } else {
      shown += letter == '\t' ? " " : fmt::format("\\x{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return fmt::format("'{}{}'", shown, text.size() > most_shown ? "..." : "");
}

}  // namespace truepeak::formats::mtx
