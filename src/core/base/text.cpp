#include "core/base/text.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

namespace truepeak::core {
namespace {

// The fewest edits that turn `typed` into some part of `name`.
std::size_t edits_to_part(std::string_view typed, std::string_view name) {
  std::vector<std::size_t> row(name.size() + 1, 0);
  for (const char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replace = diagonal + (letter == name[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return *std::ranges::min_element(row);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string letters_and_digits(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return kept;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

// Each number is padded with zeros, so that the text sorts as the numbers do.
std::string natural_key(std::string name) {
  constexpr std::size_t width = 20;
  constexpr std::string_view digits = "0123456789";
  for (std::size_t at = 0; (at = name.find_first_of(digits, at)) != std::string::npos;) {
    const std::size_t length = std::min(name.find_first_not_of(digits, at), name.size()) - at;
    name.insert(at, width - std::min(length, width), '0');
    at += std::max(length, width);
  }
  return name;
}

void add_sentence(std::string& text, std::string_view sentence) {
  if (!text.empty() && !sentence.empty()) text += ' ';
  text += sentence;
}

void remove_repeats(std::vector<std::string>& sentences) {
  std::set<std::string> said;
  std::erase_if(sentences, [&](const std::string& sentence) { return !said.insert(sentence).second; });
}

std::vector<std::string> nearest_names(std::string_view typed, std::span<const std::string> names) {
  const std::string wanted = lower_case(typed);
  std::multimap<std::pair<std::size_t, std::size_t>, std::string> ranked;
  for (const std::string& name : names) {
    if (wanted.empty() || wanted.size() > 2 * name.size()) continue;
    const std::size_t edits = edits_to_part(wanted, lower_case(name));
    if (edits * 3 <= wanted.size()) ranked.emplace(std::pair{edits, name.size()}, name);
  }
  std::vector<std::string> nearest;
  for (const auto& [rank, name] : ranked) {
    if (nearest.size() < 3 && rank.first == ranked.begin()->first.first) nearest.push_back(name);
  }
  return nearest;
}

}  // namespace truepeak::core
