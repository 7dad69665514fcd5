#include "formats/pasted/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "core/base/text.hpp"
#include "formats/pasted/line.hpp"

namespace truepeak::formats {
namespace paste {
namespace {

constexpr std::size_t longest_host = 253;

[[noreturn]] void refuse_host(const Line& line, std::string_view word, std::string_view problem) {
  throw core::BadInput(line.fault("the host", word, problem),
                       "give names or ranges such as gpu[01-16], and start any other text with #");
}

// A comma within brackets belongs to the range. A table's cells may be empty.
std::vector<std::string_view> host_words(std::string_view text, std::string_view separators, bool keep_empty) {
  std::vector<std::string_view> found;
  bool in_range = false;
  for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
    if (at < text.size()) in_range = text[at] == '[' || (in_range && text[at] != ']');
    if (at < text.size() && (in_range || separators.find(text[at]) == std::string_view::npos)) continue;
    std::string_view word = text.substr(start, at - start);
    start = at + 1;
    word.remove_prefix(std::min(word.size(), word.find_first_not_of("\"' ")));
    word = word.substr(0, word.find_last_not_of("\"' ") + 1);
    if (keep_empty || !word.empty()) found.push_back(word);
  }
  return found;
}

bool heads_hosts(std::string_view word) {
  constexpr auto titles = std::to_array<std::string_view>(
      {"name", "host", "hosts", "hostname", "hostnames", "host name", "node", "nodes", "nodelist", "nodename"});
  return std::ranges::count(titles, core::lower_case(word)) > 0;
}

class HostList {
 public:
  void read(const Line& line) {
    std::string_view text = line.raw.substr(0, line.raw.find('#'));
    if (text.find_first_not_of(" \t,;\"") == std::string_view::npos || text.starts_with("```")) return;
    if (!column_ && takes_header(text)) return;
    if (column_) {
      const auto cells = cells_of(text);
      if (*column_ >= cells.size()) refuse_host(line, text, "is missing from its column");
      text = cells[*column_];
      if (heads_hosts(text) || core::lower_case(cells.front()) == "total") return;
    }
    for (const std::string_view name : host_words(text, " \t,;", false)) add(line, name);
  }

  std::vector<std::string> take() {
    if (hosts_.empty()) throw core::BadInput("it names no host");
    return std::move(hosts_);
  }

 private:
  [[nodiscard]] std::vector<std::string_view> cells_of(std::string_view text) const {
    return host_words(text, {&delimiter_, 1}, delimiter_ != ' ');
  }

  bool takes_header(std::string_view text) {
    const std::size_t delimiter = text.find_first_of(",;\t");
    delimiter_ = delimiter == std::string_view::npos ? ' ' : text[delimiter];
    const auto titles = cells_of(text);
    // A title has no digit, and nearly every host's name has one.
    if (text.find_first_of("0123456789") != std::string_view::npos) return false;
    // sinfo's NODES is a count, and comes before its NODELIST.
    auto title = std::ranges::find(titles, "NODELIST");
    if (title == titles.end()) title = std::ranges::find_if(titles, heads_hosts);
    if (title == titles.end()) return false;
    // Further down, a lone word is a host of that name.
    if (titles.size() == 1) return hosts_.empty();
    column_ = static_cast<std::size_t>(title - titles.begin());
    hosts_.clear();  // the words of the table's caption
    return true;
  }

  void add(const Line& line, std::string_view word) {
    // MPI's `slots=8` and `host:8`, and kubectl's `node/host`.
    if (word.empty() || word.find('=') != std::string_view::npos) return;
    if (const std::size_t colon = word.rfind(':');
        colon != std::string_view::npos && core::parse_number<unsigned>(word.substr(colon + 1)))
      word = word.substr(0, colon);
    if (word.starts_with("node/")) word.remove_prefix(std::string_view("node/").size());
    expand(line, word);
  }

  // The numbers of "01-03,7", with their zeros.
  [[nodiscard]] std::vector<std::string> numbers_in(const Line& line, std::string_view word, std::string_view ranges,
                                                    std::size_t names_so_far) const {
    std::vector<std::string> numbers;
    for (const std::string_view range : host_words(ranges, ", ", false)) {
      const std::string_view first = range.substr(0, range.find('-'));
      const auto from = core::parse_number<std::uint32_t>(first);
      const auto to = first == range ? from : core::parse_number<std::uint32_t>(range.substr(first.size() + 1));
      if (!from || !to || *to < *from || first.size() > longest_host) refuse_host(line, word, "has a bad range");
      if (hosts_.size() + (numbers.size() + (*to - *from) + 1) * names_so_far > most_hosts)
        refuse_host(line, word, fmt::format("makes more than {} hosts", most_hosts));
      for (std::uint64_t number = *from; number <= *to; ++number)
        numbers.push_back(fmt::format("{:0{}}", number, first.size()));
    }
    if (numbers.empty()) refuse_host(line, word, "has a bad range");
    return numbers;
  }

  void expand(const Line& line, std::string_view word) {
    const auto in_a_name = [](char letter) {
      return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '.' || letter == '_';
    };
    std::vector<std::string> names{""};
    for (std::string_view rest = word; !rest.empty();) {
      const std::string_view literal = rest.substr(0, rest.find('['));
      rest.remove_prefix(literal.size());
      const std::size_t end = rest.find(']');
      if (!std::ranges::all_of(literal, in_a_name) || (!rest.empty() && end == std::string_view::npos) ||
          names.back().size() + literal.size() > longest_host) {
        refuse_host(line, word, "is no host name");
      }
      const auto numbers =
          rest.empty() ? std::vector<std::string>{""} : numbers_in(line, word, rest.substr(1, end - 1), names.size());
      rest.remove_prefix(rest.empty() ? 0 : end + 1);
      std::vector<std::string> longer;
      for (const std::string& name : names) {
        for (const std::string& number : numbers) longer.push_back(fmt::format("{}{}{}", name, literal, number));
      }
      names = std::move(longer);
    }
    if (std::ranges::none_of(word, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }))
      return;  // a bullet or a rule
    if (hosts_.size() + names.size() > most_hosts)
      refuse_host(line, word, fmt::format("makes more than {} hosts", most_hosts));
    std::ranges::move(names, std::back_inserter(hosts_));
  }

  std::vector<std::string> hosts_;
  std::optional<std::size_t> column_;  // of the names, in a table
  char delimiter_ = ' ';
};

}  // namespace
}  // namespace paste

std::vector<std::string> read_host_list(std::string bytes) {
  paste::HostList list;
  paste::for_each_line(std::move(bytes), [&](const paste::Line& line) { list.read(line); });
  return list.take();
}

}  // namespace truepeak::formats
