#include "formats/pasted/shape_line.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/typed.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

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
    throw core::BadInput(line.fault("the side", text.substr(start, end - start), "may be one number or two"),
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

}  // namespace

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

}  // namespace truepeak::formats::paste
