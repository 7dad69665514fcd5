#include "formats/pasted/benchmarks/gpu_burn_progress.hpp"

#include "core/base/text.hpp"
#include "formats/pasted/reader.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Forums curl the apostrophe, which leaves a space.
std::size_t find_burn_mark(std::string_view text) {
  for (std::size_t at = text.find("proc"); at != npos; at = text.find("proc", at + 1)) {
    const std::string_view ending = text.substr(at + 4, 3);
    if (ending == "'d:" || ending == " d:" || ending.starts_with("d:")) return at;
  }
  return npos;
}

// Forums also turn the dashes between entries into other marks, so only the words with a digit or a letter count.
std::vector<std::string_view> burn_words(std::string_view list) {
  std::vector<std::string_view> words = words_of(list);
  std::erase_if(words, [](std::string_view word) { return word == "-" || word == "/"; });
  return words;
}

double read_gigaflops(std::string_view value, const Line& line) {
  constexpr double fastest = 1e9;
  const std::optional<double> rate = decimal(value);
  if (!rate || *rate < 0 || *rate > fastest) line.refuse("the rate", value, "is not a possible number of Gflop/s");
  return *rate * 1e9;
}

std::vector<BurnEntry> read_burn_counts(std::string_view list, const Line& line) {
  std::vector<BurnEntry> entries;
  for (const std::string_view word : burn_words(list)) {
    if (word.starts_with('(') && !entries.empty()) {
      entries.back().operations_per_second = read_gigaflops(word.substr(1), line);
    } else if (word == "-1" || starts_with_digit(word)) {
      entries.push_back({.working = word != "-1" && word != "0", .died = word == "-1"});
      check_gpu_count(entries.size());
    } else if (!word.starts_with("gflop/s)")) {
      line.refuse("the word", word, "is neither a count nor Gflop/s");
    }
  }
  return entries;
}

void read_burn_errors(std::string_view list, std::vector<BurnEntry>& entries, const Line& line) {
  std::vector<std::string_view> counts = burn_words(list);
  std::erase_if(counts, [](std::string_view word) { return word.starts_with('('); });
  if (counts.size() < entries.size()) throw CutOff(line);
  if (counts.size() > entries.size()) line.refuse("the list", trimmed(list), "has errors for too many GPUs");
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto count = core::parse_number<int>(counts[i]);
    if (!count) line.refuse("the count of errors", counts[i], "is not a whole number");
    // A death adds -1 to the count, and very many errors overflow it.
    entries[i].errors = *count < 0 ? 1 : static_cast<std::uint64_t>(*count);
  }
}

// The line has no break of its own, so other text may follow the list.
void read_burn_temperatures(std::string_view list, std::vector<BurnEntry>& entries, const Line& line) {
  const std::vector<std::string_view> words = burn_words(list);
  std::vector<std::string_view> degrees;
  for (std::size_t at = 0; at < words.size() && degrees.size() < entries.size(); ++at) {
    if (words[at] == "--") {
      degrees.emplace_back();
    } else if (at + 1 < words.size() && words[at + 1].starts_with('c')) {
      degrees.push_back(words[at++]);
    } else {
      break;
    }
  }
  if (degrees.size() < entries.size() && !line.ended) throw CutOff(line);
  // With an entry missing, the others cannot be placed.
  if (degrees.size() < entries.size()) return;
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].temperature = degrees[i];
}

}  // namespace

std::optional<BurnProgress> take_burn_progress(std::string_view& rest, const Line& line) {
  const std::size_t mark = find_burn_mark(rest);
  if (mark == npos) return std::nullopt;
  const std::string_view percent = last_word(rest.substr(0, mark));
  rest = after(rest.substr(mark), ":");
  const std::string_view lists = rest.substr(0, find_burn_mark(rest));
  if (!starts_with_digit(trimmed(lists)) && !trimmed(lists).starts_with("-1")) return std::nullopt;
  if (!contains(lists, "errors:") || (!line.ended && !contains(lists, "temps:"))) throw CutOff(line);

  BurnProgress progress{.percent = decimal(before(percent, "%")),
                        .entries = read_burn_counts(before(lists, "errors:"), line)};
  read_burn_errors(before(after(lists, "errors:"), "temps:"), progress.entries, line);
  read_burn_temperatures(after(lists, "temps:"), progress.entries, line);
  return progress;
}

}  // namespace truepeak::formats::paste
