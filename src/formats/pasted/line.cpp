#include "formats/pasted/line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <utility>

#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

constexpr std::size_t most_lines = 8'000'000;
constexpr std::size_t longest_line = std::size_t{4} << 20;

// What the HTML entity between '&' and ';' stands for.
std::optional<char> entity_letter(std::string_view name) {
  constexpr std::pair<std::string_view, char> named[] = {{"lt", '<'},   {"gt", '>'},    {"amp", '&'},
                                                         {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}};
  if (!name.starts_with('#')) return look_up(named, name);
  const bool hex = name.starts_with("#x");
  const char* end = name.data() + name.size();
  unsigned code = 0;
  if (std::from_chars(name.data() + (hex ? 2 : 1), end, code, hex ? 16 : 10).ptr != end) return std::nullopt;
  return code >= ' ' && code <= '~' ? static_cast<char>(code) : ' ';
}

constexpr auto plain_bytes = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = ' '; byte <= '~'; ++byte) plain[byte] = byte != '&';
  plain['\n'] = plain['\t'] = true;
  return plain;
}();

// What the bytes at the front of `rest`, which are not plain, stand for. Takes them off.
std::optional<char> take_special(std::string_view& rest) {
  // Blogs set a hyphen between spaces as a dash.
  constexpr std::pair<std::string_view, char> typeset[] = {{"×", 'x'}, {"–", '-'}};
  for (const auto& [sign, letter] : typeset) {
    if (!rest.starts_with(sign)) continue;
    rest.remove_prefix(sign.size());
    return letter;
  }
  const char first = rest.front();
  rest.remove_prefix(1);
  if (first == '&') {
    const std::size_t length = rest.substr(0, 9).find(';');
    const auto meant = length == npos ? std::nullopt : entity_letter(rest.substr(0, length));
    if (meant) rest.remove_prefix(length + 1);
    return meant.value_or('&');
  }
  if (first == '\r' && !rest.starts_with('\n')) return '\n';
  if (first == '\033' && rest.starts_with('[')) {
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789;?", 1), rest.size() - 1) + 1);
  }
  return static_cast<unsigned char>(first) > '~' ? std::optional(' ') : std::nullopt;
}

// Markdown escapes any punctuation, and the end of a line. An escaped backslash counts as punctuation too, so a text
// that was escaped twice comes out the same.
void remove_escapes(std::string& bytes) {
  std::size_t kept = std::min(bytes.find('\\'), bytes.size());
  for (std::size_t at = kept; at < bytes.size(); ++at) {
    const char next = bytes[at + 1];
    const bool escapable =
        (next > ' ' && next <= '~' && !is_letter(next) && !is_digit(next)) || next == '\r' || next == '\n';
    if (bytes[at] != '\\' || !escapable) bytes[kept++] = bytes[at];
  }
  bytes.resize(kept);
}

// The tools print ASCII only, so other characters become spaces. Control codes are dropped.
void reduce_to_ascii(std::string& bytes) {
  remove_escapes(bytes);
  std::size_t kept = 0;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto is_plain = [](char byte) { return plain_bytes[static_cast<unsigned char>(byte)]; };
    const auto run = static_cast<std::size_t>(std::find_if_not(rest.begin(), rest.end(), is_plain) - rest.begin());
    std::memmove(bytes.data() + kept, rest.data(), run);
    kept += run;
    rest.remove_prefix(run);
    if (const auto letter = rest.empty() ? std::nullopt : take_special(rest)) bytes[kept++] = *letter;
  }
  bytes.resize(kept);
}

std::string_view without_quoting(std::string_view raw) {
  const std::size_t last_mark = raw.substr(0, raw.find_first_not_of("> \t")).rfind('>');
  return last_mark == npos ? raw : raw.substr(last_mark + 1);
}

void tidy(std::string_view raw, std::string& printed, std::string& text) {
  printed.resize(raw.size());
  text.resize(raw.size());
  // Plain pointers, because a store through a string would reload its address for every byte.
  char* const printed_letters = printed.data();
  char* const text_letters = text.data();
  std::size_t size = 0;
  bool in_gap = true;
  for (const char letter : raw) {
    if (letter <= ' ') {
      if (in_gap) continue;
      printed_letters[size] = text_letters[size] = ' ';
    } else {
      if (is_emphasis(letter)) continue;
      printed_letters[size] = letter;
      text_letters[size] = lower(letter);
    }
    in_gap = letter <= ' ';
    ++size;
  }
  if (in_gap && size > 0) --size;
  printed.resize(size);
  text.resize(size);
}

}  // namespace

std::string_view Line::as_printed(std::string_view part) const {
  const std::less<> before;
  if (before(part.data(), text.data()) || !before(part.data(), text.data() + text.size())) return part;
  return printed.substr(static_cast<std::size_t>(part.data() - text.data()), part.size());
}

std::string Line::fault(std::string_view subject, std::string_view value, std::string_view problem) const {
  constexpr std::size_t longest_shown = 60;
  return fmt::format("line {}: {} '{}{}' {}", number, subject, as_printed(value).substr(0, longest_shown),
                     value.size() > longest_shown ? "..." : "", problem);
}

void Line::refuse(std::string_view subject, std::string_view value, std::string_view problem, const char* help) const {
  throw core::BadInput(fault(subject, value, problem), help);
}

CutOff::CutOff(const Line& line) : BadInput(line.fault("the text", line.text, "stops short"), paste_it_unchanged) {}

void require_at_most(std::size_t count, std::size_t most, const char* things, const char* help) {
  if (count > most) throw core::BadInput(fmt::format("the text has more than {} {}", most, things), help);
}

void for_each_line(std::string text, const std::function<void(const Line&)>& visit) {
  reduce_to_ascii(text);
  const std::string_view all = text;
  require_at_most(static_cast<std::size_t>(std::ranges::count(all, '\n')), most_lines, "lines");
  std::string printed;
  std::string lowered;
  for (std::size_t start = 0, number = 1; start < all.size(); ++number) {
    const std::size_t end = std::min(all.find('\n', start), all.size());
    if (end - start > longest_line) {
      throw core::BadInput(fmt::format("line {} is longer than {} MiB", number, longest_line >> 20),
                           "Give the tool's output as text, with its line breaks.");
    }
    const std::string_view raw = without_quoting(all.substr(start, end - start));
    tidy(raw, printed, lowered);
    if (!lowered.empty())
      visit({.raw = raw, .printed = printed, .text = lowered, .number = number, .ended = end < all.size()});
    start = end + 1;
  }
}

}  // namespace truepeak::formats::paste
