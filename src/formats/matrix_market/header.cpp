#include "formats/matrix_market/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/errors.hpp"
#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "formats/matrix_market/assembly.hpp"
#include "formats/matrix_market/numbers.hpp"

namespace truepeak::formats::mtx {
namespace {

constexpr const char* banner_help =
    "a Matrix Market file begins with a line such as `%%MatrixMarket matrix coordinate real general`";

constexpr std::pair<std::string_view, bool> object_words[] = {{"matrix", true}};
constexpr std::pair<std::string_view, Storage> storage_words[] = {{"coordinate", Storage::coordinate},
                                                                  {"array", Storage::array}};
constexpr std::pair<std::string_view, ValueKind> value_words[] = {
    {"real", ValueKind::real},       {"double", ValueKind::real},
    {"integer", ValueKind::real},    {"unsigned-integer", ValueKind::real},
    {"complex", ValueKind::complex}, {"pattern", ValueKind::pattern}};
constexpr std::pair<std::string_view, Symmetry> symmetry_words[] = {{"general", Symmetry::general},
                                                                    {"symmetric", Symmetry::symmetric},
                                                                    {"skew-symmetric", Symmetry::skew},
                                                                    {"hermitian", Symmetry::symmetric}};

void refuse_other_formats(std::string_view start) {
  constexpr const char* unpack = "unpack it, and give the .mtx file";
  constexpr const char* recode = "save it as UTF-8";
  constexpr struct {
    std::string_view magic;
    const char* name;
    const char* help;
  } formats[] = {{"PK\x03\x04", "a zip archive", unpack},
                 {"BZh", "packed with bzip2", unpack},
                 {"\xFD\x37zXZ", "packed with xz", unpack},
                 {"\x28\xB5\x2F\xFD", "packed with zstd", unpack},
                 {"\x1F\x8B", "gzipped twice", unpack},
                 {"MATLAB ", "a MATLAB file", "download the matrix in Matrix Market format"},
                 {"\xFF\xFE", "UTF-16 text", recode},
                 {"\xFE\xFF", "UTF-16 text", recode},
                 {{"%\0%\0", 4}, "UTF-16 text", recode},
                 {{"\0%\0%", 4}, "UTF-16 text", recode}};
  for (const auto& format : formats) {
    if (start.starts_with(format.magic)) throw core::BadInput(fmt::format("it is {}", format.name), format.help);
  }
  constexpr std::size_t tar_magic_at = 257;
  if (start.find('\0') < tar_magic_at && start.find("ustar", tar_magic_at) == tar_magic_at) {
    throw core::BadInput("it is a tar archive", "unpack it with `tar xf`, and give the .mtx file inside");
  }
}

// What follows "%%MatrixMarket", in lower case. Blank lines and comments may come first.
std::string find_banner(Lines& lines) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view keyword = "matrixmarket";
  while (lines.advance()) {
    std::string_view text = lines.text();
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    const std::string lower = core::lower_case(text);
    const std::size_t start = lower.find_first_not_of("% \t\"");
    if (start != std::string::npos && lower.find(keyword) == start) return lower.substr(start + keyword.size());
    if (!LineFields(lines, text).done()) lines.refuse("the banner is missing", banner_help);
  }
  if (lines.number() == 0) throw core::BadInput("it is empty");
  lines.refuse("the file ends without a banner", banner_help);
}

template <typename Meaning, std::size_t size>
Meaning take_choice(const Lines& lines, LineFields& fields, std::string_view what,
                    const std::pair<std::string_view, Meaning> (&choices)[size]) {
  const std::string_view word = fields.word(what);
  std::vector<std::string_view> known;
  for (const auto& [name, meaning] : choices) {
    if (name == word) return meaning;
    known.push_back(name);
  }
  lines.refuse(fmt::format("the {} {} is not supported", what, excerpt(word)),
               fmt::format("truepeak reads: {}", fmt::join(known, ", ")));
}

Header read_banner(Lines& lines) {
  const std::string banner = find_banner(lines);
  LineFields fields(lines, banner);
  take_choice(lines, fields, "object", object_words);
  const Header header{.storage = take_choice(lines, fields, "format", storage_words),
                      .values = take_choice(lines, fields, "field", value_words),
                      .symmetry = take_choice(lines, fields, "symmetry", symmetry_words)};
  if (header.storage == Storage::array && header.values == ValueKind::pattern) {
    lines.refuse("an array cannot be a pattern");
  }
  return header;
}

void require_32_bits(const Lines& lines, std::uint64_t count, std::string_view what) {
  if (count > largest_count) {
    lines.refuse(fmt::format("{} {} are too many: 32-bit indices hold {}", count, what, largest_count));
  }
}

std::uint64_t take_count(const Lines& lines, LineFields& fields, std::string_view what) {
  const std::uint64_t count = fields.whole(fmt::format("number of {}", what));
  require_32_bits(lines, count, what);
  return count;
}

std::uint64_t listed_in_array(Symmetry symmetry, std::uint64_t rows, std::uint64_t columns) {
  if (symmetry == Symmetry::general) return rows * columns;
  return rows * (rows + 1) / 2 - (symmetry == Symmetry::skew ? rows : 0);
}

void require_room(const Lines& lines, const Header& header, std::optional<std::uint64_t> available_memory) {
  const auto rows = static_cast<std::uint64_t>(header.rows);
  const std::uint64_t most_entries = header.symmetry == Symmetry::general ? header.listed : 2 * header.listed;
  const std::uint64_t on_diagonal = header.symmetry == Symmetry::symmetric ? std::min(rows, header.listed) : 0;
  require_32_bits(lines, most_entries - on_diagonal, "entries");

  const std::uint64_t needed = bytes_to_assemble(rows, most_entries);
  if (available_memory && needed > *available_memory) {
    lines.refuse(fmt::format("this matrix needs {} of memory, and {} are available",
                             core::format_bytes(static_cast<double>(needed)),
                             core::format_bytes(static_cast<double>(*available_memory))));
  }

  // CSR and the vectors take memory for empty rows and columns too, so a file of three lines could claim gigabytes.
  constexpr std::uint64_t free_side = std::uint64_t{1} << 25U;
  constexpr std::uint64_t side_per_entry = 16;
  const auto side = static_cast<std::uint64_t>(std::max(header.rows, header.columns));
  if (side > std::max(free_side, side_per_entry * most_entries)) {
    lines.refuse(fmt::format("nearly all of its {} {} are empty", side, side == rows ? "rows" : "columns"),
                 "they would take memory all the same; renumber the matrix without them");
  }
}

}  // namespace

Header read_header(Lines& lines, std::optional<std::uint64_t> available_memory) {
  refuse_other_formats(lines.ahead());
  Header header = read_banner(lines);
  if (!advance_to_fields(lines)) lines.refuse("the file ends before the line that gives its size");

  LineFields fields(lines);
  const std::uint64_t rows = take_count(lines, fields, "rows");
  const std::uint64_t columns = take_count(lines, fields, "columns");
  const bool is_array = header.storage == Storage::array;
  header.listed = is_array ? listed_in_array(header.symmetry, rows, columns) : take_count(lines, fields, "entries");
  if (!fields.done()) {
    lines.refuse("the size line has too many fields",
                 is_array ? "an array's gives rows and columns" : "it gives rows, columns and entries");
  }
  if (header.symmetry != Symmetry::general && rows != columns) lines.refuse("a matrix with a symmetry must be square");
  header.rows = static_cast<std::int32_t>(rows);
  header.columns = static_cast<std::int32_t>(columns);
  require_room(lines, header, available_memory);
  return header;
}

}  // namespace truepeak::formats::mtx
