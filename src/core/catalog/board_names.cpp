#include "core/catalog/board_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "core/base/text.hpp"
#include "core/catalog/catalog.hpp"

namespace truepeak::core {
namespace {

// A run of letters, or a number with the single letter before it: "rtx", "4090", "a100", "80", "gb". A type of
// memory is one word, so that GDDR6 is taken neither for GDDR6X nor for 6 GB.
std::set<std::string> words_of(std::string_view name) {
  const std::string text = lower_case(name);
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  std::set<std::string> words;
  for (auto start = text.begin(); start != text.end();) {
    auto end = std::find_if_not(start, text.end(), is_letter);
    const bool memory_type = std::string_view(start, end).ends_with("ddr");
    if (end - start <= 1 || memory_type) end = std::find_if_not(end, text.end(), is_digit);
    if (memory_type && end != text.end() && *end == 'x') ++end;
    if (end != start) words.emplace(start, end);
    start = std::max(end, start + 1);
  }
  for (const char* brand : {"nvidia", "geforce", "tesla", "gpu", "generation"}) words.erase(brand);
  return words;
}

std::set<std::string> without_series(std::set<std::string> words) {
  words.erase("jetson");
  // There the series is what tells the models apart.
  if (words.contains("titan") || words.contains("quadro")) return words;
  for (const char* series : {"rtx", "gtx"}) words.erase(series);
  return words;
}

bool has_words(std::string_view name, const std::set<std::string>& wanted) {
  return std::ranges::includes(words_of(name), wanted);
}

std::string in_our_spelling(std::string_view name) {
  std::string text = lower_case(name);
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {{"sxm5", "sxm"},
                                                                         {"sxm6", "sxm"},
                                                                         {"pci-e", "pcie"},
                                                                         {"mobile", "laptop"},
                                                                         {"notebook", "laptop"},
                                                                         {"dgx spark", "gb10"},
                                                                         {"jetson agx thor", "thor"},
                                                                         {"agx thor", "thor"},
                                                                         {"maxq", "max-q"},
                                                                         {"orin super", "orin nano super"},
                                                                         {"developer kit", ""},
                                                                         {"dev kit", ""},
                                                                         {"devkit", ""}};
  for (const auto& [typed, ours] : spellings) {
    if (const auto at = text.find(typed); at != std::string::npos) text.replace(at, typed.size(), ours);
  }
  return text;
}

// Without what people add to a name, or write in another way than the catalog.
std::set<std::string> typed_words(std::string_view name) {
  auto words = words_of(in_our_spelling(name));
  if (words.erase("g") > 0) words.insert("gb");
  // A "4090M" is a laptop's, but a "K40m" is not.
  const auto is_model_number = [](const std::string& word) { return word.size() > 2 && parse_number<int>(word); };
  if (std::ranges::any_of(words, is_model_number) && words.erase("m") > 0) words.insert("laptop");
  for (const char* extra : {"fe", "founders", "oc"}) {
    if (words.erase(extra) > 0) words.erase("edition");
  }
  return words;
}

// "a100" of "A100 PCIe 80GB", and "500" of "RTX 500 Ada Laptop".
std::string model_of(const Board& board) {
  const std::string name = lower_case(board.name);
  const auto digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto start = name.find_last_of(' ', digits) + 1;
  return name.substr(start, name.find_first_not_of("0123456789", digits) - start);
}

// Whether all that was typed is true of the board.
bool is_described_by(const Board& board, const std::set<std::string>& words) {
  return has_words(fmt::format("{} {} {:g} GB {} {}", board.name, fmt::join(board.driver_names, " "),
                               board.memory_gb.value(), board.memory_type, board.is_laptop() ? "laptop" : ""),
                   words);
}

bool leaves_out(const std::set<std::string>& words, const Board& board, const char* word) {
  return !words.contains(word) && words_of(board.name).contains(word);
}

bool says_max_q(const std::set<std::string>& words) { return words.contains("max") && words.contains("q"); }

bool says_laptop(const std::set<std::string>& words) {
  const bool has_desktop_max_q = words.contains("pro") && words.contains("6000");
  return words.contains("laptop") || (says_max_q(words) && !has_desktop_max_q);
}

// From the 30 series on, Max-Q laptops have no name of their own.
std::set<std::string> max_q_as_laptop(std::set<std::string> words) {
  for (const char* word : {"with", "max", "q", "design"}) words.erase(word);
  words.insert("laptop");
  return words;
}

// "RTX 500" is not the RTX PRO 500, where that settles it.
std::vector<const Board*> as_people_mean(std::vector<const Board*> found, const std::set<std::string>& words) {
  found = without_variants(found);
  std::vector<const Board*> plain = found;
  std::erase_if(plain, [&](const Board* board) { return leaves_out(words, *board, "pro"); });
  return plain.size() == 1 ? plain : found;
}

// Among the laptops, or among the other boards.
std::vector<const Board*> boards_with_words(std::string_view name, const std::set<std::string>& words, bool laptops) {
  const auto same = [lower = lower_case(name)](const std::string& other) { return lower_case(other) == lower; };
  const auto has_just_these = [&](const std::string& other) {
    return has_words(other, words) && without_series(words_of(other)) == without_series(words);
  };
  const auto loosely = [&](const Board& board) {
    const auto left_out = [&](const char* word) { return leaves_out(words, board, word); };
    // A "1050" is not a "1050 Ti", nor a "Quadro 5000" a "Quadro RTX 5000", even if the catalog has only those.
    return is_described_by(board, words) &&
           !(left_out("ti") || left_out("super") || left_out("d") || (words.contains("quadro") && left_out("rtx")));
  };
  const std::function<bool(const Board&)> strictest_first[] = {
      [&](const Board& board) { return same(board.name); },
      [&](const Board& board) { return std::ranges::any_of(board.driver_names, same); },
      [&](const Board& board) { return has_just_these(board.name); },
      [&](const Board& board) { return std::ranges::any_of(board.driver_names, has_just_these); },
      loosely,
  };
  for (const auto& matches : strictest_first) {
    const auto found = boards_where([&](const Board& board) { return board.is_laptop() == laptops && matches(board); });
    if (!found.empty()) return as_people_mean(found, words);
  }
  return {};
}

// A laptop's name is never answered with a desktop board, whose figures are far higher.
std::vector<std::string> suggestions_for(std::string_view name) {
  const bool laptop = says_laptop(typed_words(name));
  const auto may_be_meant = [&](const Board& board) { return !laptop || board.is_laptop(); };
  // A variant that the catalog lacks, as in "4090 48GB".
  if (const auto shorter = boards_named(name.substr(0, name.rfind(' ')));
      shorter.size() == 1 && may_be_meant(*shorter.front()))
    return {shorter.front()->name};
  std::vector<std::string> names;
  for (const Board* board : boards_where(may_be_meant)) names.push_back(board->name);
  return nearest_names(in_our_spelling(name), names);
}

}  // namespace

std::vector<const Board*> boards_with_driver_name(std::string_view name) {
  // Only the case tells a laptop's "RTX 2080 Super" from a desktop's "RTX 2080 SUPER".
  auto exact = boards_where([&](const Board& board) { return std::ranges::count(board.driver_names, name) > 0; });
  if (!exact.empty()) return exact;
  const auto words = words_of(name);
  return boards_where([&](const Board& board) {
    return std::ranges::any_of(board.driver_names, [&](const std::string& other) { return words_of(other) == words; });
  });
}

std::vector<const Board*> boards_named(std::string_view name) {
  const auto words = typed_words(name);
  if (words.empty()) return {};
  for (const bool laptops : {false, true}) {
    if (auto found = boards_with_words(name, words, laptops); !found.empty()) return found;
  }
  return says_max_q(words) ? boards_with_words(name, max_q_as_laptop(words), true) : std::vector<const Board*>{};
}

std::vector<const Board*> variants_covered_by(std::string_view name, const Board& named) {
  const auto words = typed_words(name);
  return boards_where([&](const Board& board) {
    return board.name != named.name && same_model(board, named) && is_described_by(board, words);
  });
}

BadInput unknown_board(std::string_view name) {
  const auto nearest = suggestions_for(name);
  return BadInput(fmt::format("unknown board '{}'", name),
                  nearest.empty() ? "`truepeak list --boards` prints the catalog"
                                  : fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '")));
}

Board find_board(std::string_view name) {
  if (auto guest = board_of_profile(name)) return *guest;
  const auto found = boards_named(name);
  if (found.empty()) throw unknown_board(name);
  if (found.size() == 1) return *found.front();
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), &Board::name);
  throw BadInput(fmt::format("'{}' names {} boards", name, found.size()),
                 fmt::format("choose one of '{}'", fmt::join(names, "', '")));
}

std::vector<const Board*> similarly_named(const Board& board) {
  const std::string model = model_of(board);
  const bool sold_by_chip = board.segment == Segment::data_centre || board.segment == Segment::embedded;
  return boards_where([&](const Board& other) {
    // Nobody takes a mining card's figures for another board's.
    if (other.name == board.name || other.rates.restricted) return false;
    if (sold_by_chip) return other.segment == board.segment && other.rates.capability == board.rates.capability;
    const std::string theirs = model_of(other);
    return theirs == model || theirs == "a" + model || "a" + theirs == model;
  });
}

}  // namespace truepeak::core
