#include "formats/pasted/lists/lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/typed.hpp"
#include "core/evidence/asked_metric.hpp"
#include "formats/pasted/csv.hpp"
#include "formats/pasted/pasted.hpp"
#include "formats/pasted/words.hpp"
#include "formats/text/decoder.hpp"

namespace truepeak::formats {
namespace {

using namespace paste;

// What a column's heading means, once it is bare of spaces, hyphens and underscores. The first that a table has counts.
constexpr std::pair<std::string_view, std::string_view> shape_headings[] = {
    {"m", "m"},
    {"n", "n"},
    {"k", "k"},
    {"shape", "shape"},
    {"mxnxk", "shape"},
    {"layout", "layout"},
    {"batch", "batch"},
    {"batchsize", "batch"},
    {"batchcount", "batch"},
    {"batches", "batch"},
    {"bs", "batch"},
    {"b", "batch"},
    {"format", "format"},
    {"metric", "format"},
    {"dtype", "format"},
    {"datatype", "format"},
    {"precision", "format"},
};

// Labels, and what `watch` lists beside a shape. They cannot change a multiply, so they need no note.
constexpr std::string_view idle_headings[] = {"", "name", "layer", "label", "calls", "seconds", "lostseconds", "cause"};

// As --metric takes it.
std::optional<std::string> format_named(std::string_view name) {
  const std::string format(core::as_format(name));
  if (format == "fp8.fast") return "gemm.fp8.fast";
  try {
    return is_dense_arithmetic(core::read_metric(format).metric) ? std::optional(format) : std::nullopt;
  } catch (const core::BadInput&) {
    return std::nullopt;
  }
}

bool has_a_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

// Whether the words beside a shape may be meant to change it, as a label such as "layer1:" is not.
bool may_qualify_a_shape(std::string words) {
  if (const std::size_t label_end = words.find(':');
      label_end != std::string::npos && !contains(words, "batch") && !contains(words, "type"))
    words.erase(0, label_end);
  std::ranges::replace_if(
      words, [](char letter) { return is_any_of(letter, ",;:=()[]|\t\""); }, ' ');
  return std::ranges::any_of(core::split(words, ' '), [](std::string_view word) {
    return starts_with_digit(word) || core::from_id<core::Layout>(word) || (word.size() > 1 && format_named(word));
  });
}

std::size_t skip(std::string_view text, std::size_t at, std::string_view letters) {
  return std::min(text.find_first_not_of(letters, at), text.size());
}

// A comma before exactly three digits separates thousands.
std::size_t end_of_side(const Line& line, std::string_view text, std::size_t start) {
  constexpr std::string_view digits = "0123456789";
  std::size_t end = skip(text, start, digits);
  const std::size_t leading = end - start;
  while (leading <= 3 && text.substr(end).starts_with(',') && skip(text, end + 1, digits) == end + 4) end += 4;
  const bool in_a_shape = text.substr(end).starts_with('x') || text.substr(0, start).ends_with('x');
  if (leading == 3 && end > start + leading && in_a_shape) {
    line.refuse("the side", text.substr(start, end - start), "may be one number or two",
                "write it with no thousands separator, or put a space after the comma");
  }
  return end;
}

struct Product {
  std::size_t end = 0;
  int sides = 1;
};

// The numbers from `start` on that are joined by x or *.
Product product_at(const Line& line, std::string_view text, std::size_t start) {
  Product product{end_of_side(line, text, start)};
  for (;; ++product.sides) {
    const std::size_t sign = skip(text, product.end, " \t");
    if (sign == text.size() || (text[sign] != 'x' && text[sign] != '*')) return product;
    const std::size_t next = skip(text, sign + 1, " \t");
    if (!starts_with_digit(text.substr(next))) return product;
    product.end = end_of_side(line, text, next);
  }
}

// "1.5x2x3" and "8x8x4k" hold no shape.
bool is_part_of_a_number(std::string_view before, std::string_view after) {
  return (before.size() > 1 && before.ends_with('.') && is_digit(before[before.size() - 2])) ||
         (after.starts_with('.') && starts_with_digit(after.substr(1))) ||
         (!after.empty() && after.front() >= 'a' && after.front() <= 'z');
}

// A line of free text such as "up: 1024x512x512  # 2 of them".
struct ShapeLine {
  std::vector<core::Shape> shapes;
  std::string rest;  // in lower case, without the shapes and the comment
};

// Throws BadInput for a shape that is invalid or ambiguous.
ShapeLine shapes_in(const Line& line) {
  // The line's own text has lost its asterisks.
  const std::string lowered = core::lower_case(line.raw);
  const std::string_view text = before(before(lowered, "#"), "//");
  ShapeLine found;
  for (std::size_t at = 0; at < text.size();) {
    if (!is_digit(text[at])) {
      found.rest += text[at++];
      continue;
    }
    const Product product = product_at(line, text, at);
    const std::string_view written = text.substr(at, product.end - at);
    if (product.sides == 3 && !is_part_of_a_number(text.substr(0, at), text.substr(product.end))) {
      found.shapes.push_back(core::read_shape("the shape on line " + std::to_string(line.number), written));
      found.rest += ' ';
    } else {
      found.rest += written;
    }
    at = product.end;
  }
  return found;
}

// "Line 3 holds" or "Lines 3, 4, 7 and 2 more hold".
std::string lines_hold(const std::vector<std::size_t>& numbers) {
  constexpr std::size_t most_named = 5;
  if (numbers.size() == 1) return fmt::format("Line {} holds", numbers.front());
  const std::span named(numbers.data(), std::min(numbers.size(), most_named));
  return fmt::format("Lines {}{} hold", fmt::join(named, ", "),
                     numbers.size() > most_named ? fmt::format(" and {} more", numbers.size() - most_named) : "");
}

class ShapeTable {
 public:
  void read(const Line& line) {
    if (read_header(line) || line.text.starts_with('#')) return;
    if (columns_.empty()) return read_plain(line);
    CsvRow row = dialect_.split(line);
    if (row.cells.size() == 1 && !shapes_in(line).shapes.empty()) return read_plain(line);
    if (const std::string label = core::lower_case(row.cells.front()); label == "total" || label == "sum") return;
    // Titles, notes and empty rows.
    if (std::ranges::count_if(row.cells, has_a_digit) < 2 && !starts_with_digit(cell(row, "m").value_or("")) &&
        !starts_with_digit(cell(row, "shape").value_or(""))) {
      if (has_a_digit(line.text)) without_a_shape_.push_back(line.number);
      return;
    }
    fit_to_columns(row, columns_.size(), line);
    read_row(row, line);
  }

  ShapeList take() {
    if (!without_a_shape_.empty())
      list_.notes.push_back(lines_hold(without_a_shape_) + " numbers but no MxNxK, so nothing was taken from there.");
    if (!with_more_.empty()) {
      list_.notes.push_back(lines_hold(with_more_) +
                            " more than a shape, and only the shape was taken. For a batch, "
                            "a layout or a format, use a table with such a column.");
    }
    return std::move(list_);
  }

 private:
  bool read_header(const Line& line) {
    if (!contains(line.text, "k") && !contains(line.text, "shape")) return false;
    const auto dialect = CsvDialect::of_header(line);
    std::vector<std::string> headings = dialect.headings(line);
    std::vector<std::string> bare;
    for (const std::string& heading : headings) {
      std::erase_if(bare.emplace_back(core::lower_case(heading)),
                    [](char letter) { return is_any_of(letter, " _-#"); });
    }
    std::vector<std::string_view> columns(bare.size());
    const auto has = [&](std::string_view meaning) { return std::ranges::count(columns, meaning) > 0; };
    for (const auto& [heading, meaning] : shape_headings) {
      if (std::ranges::count(bare, heading) == 1 && !has(meaning))
        columns[static_cast<std::size_t>(std::ranges::find(bare, heading) - bare.begin())] = meaning;
    }
    if (has("m") && has("n") && has("k")) {
      std::ranges::replace(columns, std::string_view("shape"), std::string_view());
    } else if (!has("shape") || columns.size() < 2) {
      return false;
    }
    std::vector<std::string> unread;
    for (std::size_t place = 0; place < columns.size(); ++place) {
      if (columns[place].empty() && std::ranges::count(idle_headings, bare[place]) == 0)
        unread.push_back(headings[place]);
    }
    if (!unread.empty()) {
      list_.notes.push_back(fmt::format("Of the table's columns, '{}' {} not read.", fmt::join(unread, "', '"),
                                        unread.size() == 1 ? "was" : "were"));
    }
    dialect_ = dialect;
    columns_ = std::move(columns);
    return true;
  }

  void read_row(const CsvRow& row, const Line& line) {
    ListedShape listed{
        {count(row, "m", line).value_or(0), count(row, "n", line).value_or(0), count(row, "k", line).value_or(0)},
        count(row, "batch", line)};
    if (const auto shape = cell(row, "shape"))
      listed.shape = core::read_shape("the shape on line " + std::to_string(line.number), *shape);
    if (listed.shape.operations() == 0) throw core::BadInput(line.fault("the row", line.text, "lacks m, n or k"));
    if (const auto format = cell(row, "format")) {
      listed.format = format_named(*format);
      if (!listed.format) {
        line.refuse("the format", *format, "is not one that truepeak can multiply in",
                    "the formats are fp64, fp32, tf32, bf16, fp16, fp8, int8 and fp4");
      }
    }
    if (const auto layout = cell(row, "layout")) {
      listed.layout = core::from_id<core::Layout>(*layout);
      if (!listed.layout) throw core::BadInput(line.fault("the layout", *layout, "is not nt, nn, tn or tt"));
    }
    list_.shapes.push_back(listed);
  }

  void read_plain(const Line& line) {
    const ShapeLine found = shapes_in(line);
    for (const core::Shape shape : found.shapes) list_.shapes.push_back({shape});
    if (!found.shapes.empty()) {
      if (may_qualify_a_shape(found.rest)) with_more_.push_back(line.number);
      return;
    }
    if (!has_a_digit(found.rest)) return;
    if (found.rest.find_first_not_of("0123456789x*,; \t") != std::string::npos)
      return without_a_shape_.push_back(line.number);
    if (found.rest.find_first_of("x*") != std::string::npos)
      line.refuse("the shape", trimmed(found.rest), "does not have three sides", "write MxNxK");
    line.refuse("the row", line.text, "has no header that says which number is which",
                "put a line m,n,k above it, or write MxNxK");
  }

  [[nodiscard]] std::optional<std::string> cell(const CsvRow& row, std::string_view name) const {
    const auto place = static_cast<std::size_t>(std::ranges::find(columns_, name) - columns_.begin());
    if (place >= std::min(columns_.size(), row.cells.size()) || row.cells[place].empty()) return std::nullopt;
    return core::lower_case(row.cells[place]);
  }

  [[nodiscard]] std::optional<std::uint64_t> count(const CsvRow& row, const char* name, const Line& line) const {
    const auto text = cell(row, name);
    if (!text) return std::nullopt;
    // Spreadsheets write whole numbers as 4096.0 or 4.096e3 too, but 1.000 may be a thousand.
    const bool plain =
        text->find('.') == std::string::npos || text->ends_with(".0") || text->find('e') != std::string::npos;
    const double value = plain ? core::parse_number<double>(*text).value_or(0) : 0;
    if (!(value >= 1 && value < std::exp2(31)) || value != std::floor(value))
      line.refuse(name, *text, "is not a whole number from 1 to 2147483647", "write it with no thousands separator");
    return static_cast<std::uint64_t>(value);
  }

  CsvDialect dialect_;
  std::vector<std::string_view> columns_;  // what each means; empty if it is not read
  ShapeList list_;
  std::vector<std::size_t> without_a_shape_;  // the numbers of lines
  std::vector<std::size_t> with_more_;
};

ShapeList logged_shapes(const std::string& text) {
  ShapeList list;
  for (const core::Pasted& pasted : read_pasted(text)) {
    for (const core::LoggedMultiply& logged : pasted.gpus.front().multiplies) {
      list.shapes.push_back({logged.shape, logged.batch, logged.layout, std::string(id_of(logged.metric))});
    }
    std::ranges::copy(pasted.notes, std::back_inserter(list.notes));
  }
  return list;
}

}  // namespace

ShapeList read_shape_list(std::string bytes) {
  const std::string text = text_of(std::move(bytes));
  // It may have been the sign between two sizes, as in a file that was saved in a Windows code page.
  for (std::size_t at = 0; (at = text.find("\uFFFD", at + 1)) != npos;) {
    if (is_digit(text[at - 1]) || (at > 1 && text[at - 1] == ' ' && is_digit(text[at - 2])))
      throw core::BadInput("a character after a number is not valid UTF-8",
                           "save the file as UTF-8, or write x in shapes");
  }
  ShapeTable table;
  bool is_log = false;
  for_each_line(text, [&](const Line& line) { is_log = is_log || contains(line.text, "[cublaslt]"); });
  if (!is_log) for_each_line(text, [&](const Line& line) { table.read(line); });
  ShapeList list = is_log ? logged_shapes(text) : table.take();
  core::remove_repeats(list.notes);
  if (list.shapes.empty()) {
    throw core::BadInput(
        list.notes.empty() ? "it holds no shapes" : fmt::format("it holds no shapes. {}", fmt::join(list.notes, " ")),
        "give a table with the columns m, n and k, lines of MxNxK, or the log of CUBLASLT_LOG_LEVEL=2");
  }
  return list;
}

}  // namespace truepeak::formats
