#include "formats/pasted/lists/lists.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "formats/pasted/line.hpp"
#include "formats/pasted/words.hpp"
#include "formats/text/decoder.hpp"

namespace truepeak::formats {
namespace {

using namespace paste;

constexpr std::size_t longest_host = 253;
constexpr const char* give_plain_names =
    "give one name on each line, as `scontrol show hostnames` prints them, and start any other text with #";

bool is_letter_or_digit(char letter) { return is_letter(letter) || is_digit(letter); }

bool is_column_title(const std::string& word) {
  return is_one_of(core::lower_case(word),
                   {"name", "host", "hosts", "hostname", "hostnames", "node", "nodes", "nodelist", "nodename"});
}

std::vector<std::string> hosts_on(const Line& line) {
  std::string text(before(line.raw, "#"));
  std::ranges::replace_if(
      text, [](char letter) { return is_any_of(letter, "\t,;\"'"); }, ' ');
  std::vector<std::string> hosts;
  for (std::string_view word : words_of(text)) {
    if (contains(word, "[")) line.refuse("the host", word, "is a range, and ranges are not read", give_plain_names);
    // MPI's `slots=8` and `host:8`, and kubectl's `node/host`.
    if (contains(word, "=")) continue;
    if (is_whole_number(after(word, ":"))) word = before(word, ":");
    if (word.starts_with("node/")) word = after(word, "/");
    const auto fits_a_name = [](char letter) { return is_letter_or_digit(letter) || is_any_of(letter, "-._"); };
    if (word.size() > longest_host || !std::ranges::all_of(word, fits_a_name))
      line.refuse("the host", word, "is not a host name", give_plain_names);
    // A bullet or a rule has neither.
    if (std::ranges::any_of(word, is_letter_or_digit)) hosts.emplace_back(word);
  }
  return hosts;
}

}  // namespace

std::vector<std::string> read_host_list(std::string bytes) {
  std::vector<std::string> hosts;
  std::size_t lines = 0;
  bool several_on_a_line = false;
  for_each_line(text_of(std::move(bytes)), [&](const Line& line) {
    if (line.raw.starts_with("```")) return;
    const std::vector<std::string> found = hosts_on(line);
    const bool has_title = std::ranges::any_of(found, is_column_title);
    if (found.empty() || (hosts.empty() && has_title && found.size() == 1)) return;
    several_on_a_line = several_on_a_line || found.size() > 1;
    ++lines;
    if (several_on_a_line && (lines > 1 || has_title || std::ranges::any_of(found, is_whole_number)))
      line.refuse("the row", line.text, "seems to be in a table, and tables are not read", give_plain_names);
    hosts.insert(hosts.end(), found.begin(), found.end());
    require_at_most(hosts.size(), most_hosts, "hosts");
  });
  if (hosts.empty()) throw core::BadInput("it names no host");
  return hosts;
}

}  // namespace truepeak::formats
