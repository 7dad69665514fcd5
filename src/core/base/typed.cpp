#include "core/base/typed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

constexpr double decimal_prefix = 1000;
constexpr double binary_prefix = 1024;
// Far beyond any GPU, and far inside what a double holds after the arithmetic.
constexpr double largest_quantity = 1e24;
constexpr double smallest_quantity = 1e-12;
constexpr int most_lanes = 32;

struct Spelling {
  std::string_view unit;
  double factor = 1;
};

struct Kind {
  Dimension dimension;
  const char* name;
  const char* example;
  std::string_view prefixes;    // the multiples that may come before a unit
  std::vector<Spelling> units;  // in lower case; an empty one lets the number stand alone
};

const std::vector<Kind>& kinds() {
  using enum Dimension;
  static const std::vector<Kind> all{
      {operation_rate,
       "a rate of operations",
       "29.1 TFLOPS",
       "kmgtpe",
       {{"flops"}, {"flop/s"}, {"flops/s"}, {"ops"}, {"op/s"}, {"ops/s"}, {"flop"}, {"f"}, {"f/s"}}},
      {byte_rate,
       "a rate of bytes",
       "79.6 GB/s",
       "kmgt",
       {{"b/s"}, {"bps"}, {"byte/s"}, {"bytes/s"}, {"bit/s", 0.125}, {"bits/s", 0.125}}},
      {token_rate,
       "a rate of tokens",
       "45 tokens/s",
       "km",
       {{"tokens/s"},
        {"token/s"},
        {"tok/s"},
        {"toks/s"},
        {"tk/s"},
        {"t/s"},
        {"tps"},
        {"tokenspersecond"},
        {"tokensasecond"}}},
      {time,
       "a time",
       "130 ms",
       "",
       {{""},
        {"ns", 1e-9},
        {"us", 1e-6},
        {"usec", 1e-6},
        {"ms", 1e-3},
        {"msec", 1e-3},
        {"ms/token", 1e-3},
        {"s/token"},
        {"s"},
        {"sec"},
        {"secs"},
        {"second"},
        {"seconds"},
        {"m", 60},
        {"min", 60},
        {"h", 3600}}},
      {size, "a size", "32 MiB", "kmgt", {{""}, {"b"}, {"byte"}, {"bytes"}}},
      {operations,
       "a number of operations",
       "2.25e8 or 137 GFLOP",
       "kmgtpe",
       {{""}, {"flop"}, {"flops"}, {"op"}, {"ops"}}},
      {count, "a count", "958000 or 7B", "kmgt", {{""}, {"b", giga}}},
      {clock, "a clock", "1830 or 1.83GHz", "", {{""}, {"mhz"}, {"ghz", 1e3}}},
      {power, "a power", "450 W", "", {{""}, {"w"}, {"watts"}, {"kw", 1e3}}},
      {temperature, "a temperature", "83 or 83C", "", {{""}, {"c"}, {"\u00b0c"}, {"\u00b0"}, {"\u2103"}, {"celsius"}}},
      {share, "a share", "35%", "", {{""}, {"%", 0.01}}},
  };
  return all;
}

const Kind& kind_of(Dimension dimension) { return *std::ranges::find(kinds(), dimension, &Kind::dimension); }

std::optional<double> factor_of(std::string_view unit, const Kind& kind) {
  const auto plain = [&](std::string_view rest) -> std::optional<double> {
    const auto found = std::ranges::find(kind.units, rest, &Spelling::unit);
    return found == kind.units.end() ? std::nullopt : std::optional(found->factor);
  };
  if (const auto factor = plain(unit)) return factor;
  const auto place = unit.empty() ? std::string_view::npos : kind.prefixes.find(unit.front());
  if (place == std::string_view::npos) return std::nullopt;
  const bool binary = unit.substr(1).starts_with('i');
  const auto factor = plain(unit.substr(binary ? 2 : 1));
  if (!factor) return std::nullopt;
  return *factor * std::pow(binary ? binary_prefix : decimal_prefix, static_cast<double>(place + 1));
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

// In lower case, and without the blanks, the micro signs and the times signs that come with pasted text.
std::string simplified(std::string_view text) {
  std::string plain = lower_case(text);
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {{" ", ""},
                                                                         {"\t", ""},
                                                                         {"\r", ""},
                                                                         {"_", ""},
                                                                         {"~", ""},
                                                                         {"\u00a0", ""},
                                                                         {"\u202f", ""},
                                                                         {"\u00b5", "u"},
                                                                         {"\u03bc", "u"},
                                                                         {"\u00d7", "x"},
                                                                         {"/second", "/s"},
                                                                         {"/sec", "/s"},
                                                                         {"pertoken", "/token"}};
  for (const auto& [from, to] : spellings) replace_all(plain, from, to);
  return plain;
}

// Commas before groups of three digits separate thousands, and any other is a decimal comma.
bool groups_thousands(std::string_view number) {
  const auto groups = split(number.substr(0, number.find_first_of(".e")), ',');
  return groups.size() > 1 && !groups.front().empty() && groups.front().size() <= 3 && groups.front() != "0" &&
         std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) { return group.size() == 3; });
}

std::size_t number_length(std::string_view text) {
  const auto digits = std::min(text.find_first_not_of("0123456789.,+-"), text.size());
  const bool exponent =
      digits + 1 < text.size() && text[digits] == 'e' && text.find_first_of("0123456789+-", digits) == digits + 1;
  return exponent ? std::min(text.find_first_not_of("0123456789+-", digits + 1), text.size()) : digits;
}

std::string examples_of(std::initializer_list<Dimension> dimensions) {
  std::vector<std::string> parts;
  for (const Dimension dimension : dimensions)
    parts.push_back(fmt::format("{}, as in {}", kind_of(dimension).name, kind_of(dimension).example));
  return fmt::format("give {}", fmt::join(parts, "; or "));
}

std::string why_no_unit(std::string_view unit) {
  if (unit.empty()) return "it has no unit";
  const auto other = std::ranges::find_if(kinds(), [&](const Kind& kind) { return factor_of(unit, kind).has_value(); });
  return other == kinds().end() ? fmt::format("'{}' is not a known unit", unit)
                                : fmt::format("that is {}", other->name);
}

}  // namespace

Typed read_quantity(std::string_view flag, std::string_view text, std::initializer_list<Dimension> dimensions,
                    std::vector<std::string>& notes) {
  const auto refusal = [&](std::string_view why) {
    return BadInput(fmt::format("{} cannot be '{}': {}", flag, text, why), examples_of(dimensions));
  };
  const std::string plain = simplified(text);
  std::string number = plain.substr(0, number_length(plain));
  const std::string unit = plain.substr(number.size());
  const bool thousands = groups_thousands(number);
  const bool doubtful = thousands && std::ranges::count(number, ',') == 1 && number.find('.') == std::string::npos;
  replace_all(number, ",", thousands ? "" : ".");
  const auto value = parse_number<double>(number);
  if (!value) throw refusal("it does not start with one number");
  if (*value <= 0) throw refusal(*value < 0 ? "it is negative" : "it is zero");
  if (doubtful) notes.push_back(fmt::format("The comma in '{}' was read as a separator of thousands.", text));

  for (const Dimension dimension : dimensions) {
    const auto factor = factor_of(unit, kind_of(dimension));
    if (!factor || (unit.empty() && dimensions.size() > 1)) continue;
    const double quantity = *value * *factor;
    if (quantity > largest_quantity || quantity < smallest_quantity) throw refusal("it is out of range");
    // In "gb/s" the small b says nothing.
    const bool small_b = text.find("bps") != std::string_view::npos ||
                         (text.find("b/") != std::string_view::npos && lower_case(text) != text);
    return {quantity, dimension, dimension == Dimension::byte_rate && small_b, unit.ends_with("/token")};
  }
  throw refusal(why_no_unit(unit));
}

Shape read_shape(std::string_view flag, std::string_view text) {
  constexpr std::uint64_t longest_side = std::uint64_t{1} << 31;
  std::string plain = simplified(text);
  replace_all(plain, "*", "x");
  replace_all(plain, ",", plain.find('x') == std::string::npos ? "x" : "");
  std::vector<std::uint64_t> sides;
  for (const std::string_view side : split(plain, 'x')) sides.push_back(parse_number<std::uint64_t>(side).value_or(0));
  if (sides.size() == 1) sides.assign(3, std::uint64_t{sides.front()});
  if (sides.size() != 3 || std::ranges::min(sides) == 0 || std::ranges::max(sides) > longest_side) {
    throw BadInput(fmt::format("{} cannot be '{}'", flag, text),
                   "give MxNxK, each from 1 to 2147483648, as in 4096x4096x1024");
  }
  return {sides[0], sides[1], sides[2]};
}

Link read_link(std::string_view flag, std::string_view text) {
  std::string plain = simplified(text);
  for (const char* word : {"-", "pcie", "gen", ".0"}) replace_all(plain, word, "");
  const auto link = parse_link("gen" + plain);
  if (!link || !signalling_rate(*link) || link->lanes > most_lanes) {
    throw BadInput(fmt::format("{} cannot be '{}'", flag, text),
                   "give the generation, 1 to 6, and the lanes, as in gen4x16");
  }
  return *link;
}

}  // namespace truepeak::core
