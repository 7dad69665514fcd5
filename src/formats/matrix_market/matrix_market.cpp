#include "formats/matrix_market/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "formats/matrix_market/assembly.hpp"

namespace truepeak::formats {
namespace mtx {
namespace {

// Of rows, of columns and of entries.
constexpr std::uint64_t largest_count = std::numeric_limits<std::int32_t>::max();

enum class Storage { coordinate, array };
enum class ValueKind { real, complex, pattern };
// The real part of a Hermitian matrix is symmetric.
enum class Symmetry { general, symmetric, skew };

struct Header {
  Storage storage = Storage::coordinate;
  ValueKind values = ValueKind::real;
  Symmetry symmetry = Symmetry::general;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::uint64_t listed = 0;  // the entries that the file lists
};

constexpr const char* banner_help =
    "a Matrix Market file begins with a line such as `%%MatrixMarket matrix coordinate real general`. "
    "Unpack an archive first, as with `tar xf`, and give the .mtx file inside";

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

// Blank lines and comments may come first.
void pass_banner_keyword(Lines& lines) {
  while (lines.advance()) {
    if (lines.has_fields()) lines.refuse("the banner is missing", banner_help);
    const bool is_comment = lines.text().find('%') != std::string_view::npos;
    if (is_comment && core::lower_case(lines.take_word("banner")).ends_with("%matrixmarket")) return;
  }
  lines.refuse("the file ends without a banner", banner_help);
}

template <typename Meaning, std::size_t size>
Meaning take_choice(Lines& lines, std::string_view what, const std::pair<std::string_view, Meaning> (&choices)[size]) {
  const std::string word = core::lower_case(lines.take_word(what));
  std::vector<std::string_view> known;
  for (const auto& [name, meaning] : choices) {
    if (name == word) return meaning;
    known.push_back(name);
  }
  lines.refuse(fmt::format("the {} {} is not supported", what, excerpt(word)),
               fmt::format("truepeak reads: {}", fmt::join(known, ", ")));
}

Header read_banner(Lines& lines) {
  pass_banner_keyword(lines);
  take_choice(lines, "object", object_words);
  const Header header{.storage = take_choice(lines, "format", storage_words),
                      .values = take_choice(lines, "field", value_words),
                      .symmetry = take_choice(lines, "symmetry", symmetry_words)};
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

std::uint64_t take_count(Lines& lines, std::string_view what) {
  const std::uint64_t count = lines.take_whole(fmt::format("number of {}", what));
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

// Reads the banner and the size line, and refuses a matrix that is too large.
Header read_header(Lines& lines, std::optional<std::uint64_t> available_memory) {
  Header header = read_banner(lines);
  if (!lines.advance_to_fields()) lines.refuse("the file ends before the line that gives its size");

  const std::uint64_t rows = take_count(lines, "rows");
  const std::uint64_t columns = take_count(lines, "columns");
  const bool is_array = header.storage == Storage::array;
  header.listed = is_array ? listed_in_array(header.symmetry, rows, columns) : take_count(lines, "entries");
  if (lines.has_fields()) {
    lines.refuse("the size line has too many fields",
                 is_array ? "for an array, give the rows and columns" : "give the rows, columns and entries");
  }
  if (header.symmetry != Symmetry::general && rows != columns) lines.refuse("a matrix with a symmetry must be square");
  header.rows = static_cast<std::int32_t>(rows);
  header.columns = static_cast<std::int32_t>(columns);
  require_room(lines, header, available_memory);
  return header;
}

class EntryReader {
 public:
  EntryReader(Lines& lines, const Header& header) : lines_(lines), header_(header), next_row_(first_row_of(0)) {}

  // With their mirror images.
  Assembly read_all() {
    Assembly entries(header_.rows, header_.columns);
    for (std::uint64_t count = 0; count < header_.listed; ++count) {
      if (!lines_.advance_to_fields()) {
        lines_.refuse(fmt::format("the file ends after {} of its {} entries", count, header_.listed),
                      "it is cut short, or its size line is wrong");
      }
      add(read_entry(), entries);
    }
    if (lines_.advance_to_fields()) {
      lines_.refuse(fmt::format("there is more after the {} entries that the size line gives", header_.listed));
    }
    return entries;
  }

  [[nodiscard]] bool mirrored_both_ways() const { return mirrored_upper_ && mirrored_lower_; }

 private:
  Entry read_entry() {
    Entry entry = header_.storage == Storage::array
                      ? next_in_array()
                      : Entry{take_index("row", header_.rows), take_index("column", header_.columns)};
    entry.value = header_.values == ValueKind::pattern ? 1 : lines_.take_real("value");
    if (header_.values == ValueKind::complex) lines_.take_real("imaginary part");
    if (lines_.has_fields())
      lines_.refuse("there are more fields than the banner calls for", "give one entry a line, and check the banner");
    return entry;
  }

  std::int32_t take_index(std::string_view what, std::int32_t count) {
    const std::uint64_t index = lines_.take_whole(what);
    if (index == 0) lines_.refuse(fmt::format("the {} is 0", what), "Matrix Market counts from 1");
    if (index > static_cast<std::uint64_t>(count))
      lines_.refuse(fmt::format("{} {} is beyond the {} that the size line gives", what, index, count));
    return static_cast<std::int32_t>(index - 1);
  }

  [[nodiscard]] std::int32_t first_row_of(std::int32_t column) const {
    if (header_.symmetry == Symmetry::general) return 0;
    return header_.symmetry == Symmetry::skew ? column + 1 : column;
  }

  // An array goes column by column.
  Entry next_in_array() {
    if (next_row_ == header_.rows) next_row_ = first_row_of(++next_column_);
    return {next_row_++, next_column_};
  }

  void add(const Entry& entry, Assembly& entries) {
    entries.add(entry);
    if (header_.symmetry == Symmetry::general) return;
    const bool skew = header_.symmetry == Symmetry::skew;
    if (entry.row != entry.column) {
      entries.add({entry.column, entry.row, skew ? -entry.value : entry.value});
      (entry.row < entry.column ? mirrored_upper_ : mirrored_lower_) = true;
    } else if (skew && entry.value != 0) {
      lines_.refuse("the diagonal of a skew-symmetric matrix must be zero");
    }
    if (entries.size() > largest_count) lines_.refuse("with their mirror images, the entries outgrow 32-bit indices");
  }

  Lines& lines_;
  Header header_;
  std::int32_t next_row_;
  std::int32_t next_column_ = 0;
  bool mirrored_upper_ = false;
  bool mirrored_lower_ = false;
};

}  // namespace
}  // namespace mtx

core::SparseMatrix read_matrix_market(mtx::ByteSource source, std::optional<std::uint64_t> available_memory) {
  mtx::Lines lines(std::move(source));
  const mtx::Header header = mtx::read_header(lines, available_memory);
  mtx::EntryReader reader(lines, header);
  mtx::Assembly entries = reader.read_all();
  const std::uint64_t unmerged = entries.size();
  core::SparseMatrix matrix = std::move(entries).finish();

  if (header.values == mtx::ValueKind::complex)
    matrix.notes.emplace_back("It is complex, and is timed as a real matrix.");
  if (matrix.values.size() < unmerged) {
    matrix.notes.push_back(
        fmt::format("Entries at the same place were summed, which left {} of {}.", matrix.values.size(), unmerged));
    if (reader.mirrored_both_ways()) {
      matrix.notes.emplace_back(
          "Both of its triangles are listed, and each was mirrored. If it is listed in full, "
          "its banner should say `general`.");
    }
  }
  return matrix;
}

}  // namespace truepeak::formats
