#include "formats/pasted/ncu_heading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// Where the last ", device " stands that has a number after it, for the label "device".
std::size_t find_numbered(std::string_view text, std::string_view label) {
  const std::string mark = fmt::format(", {} ", label);
  for (std::size_t at = text.rfind(mark); at != npos; at = at == 0 ? npos : text.rfind(mark, at - 1)) {
    if (starts_with_digit(text.substr(at + mark.size()))) return at;
  }
  return npos;
}

std::string_view number_after(std::string_view text, std::string_view label) {
  const std::size_t at = find_numbered(text, label);
  if (at == npos) return {};
  const std::string_view rest = after(text.substr(at), label).substr(1);
  return rest.substr(0, rest.find_first_not_of("0123456789."));
}

// Whether the start of the kernel's name must be on an earlier line.
bool lacks_start(std::string_view name) {
  const auto closes_more = [&](char opening, char closing) {
    return std::ranges::count(name, closing) > std::ranges::count(name, opening);
  };
  return name.empty() || name.starts_with('(') || name.starts_with('<') || name.starts_with("x(") ||
         closes_more('(', ')') || closes_more('<', '>');
}

// Of "64, 64, 1".
std::optional<double> product_of(std::string_view sides) {
  const std::vector<std::string_view> parts = core::split(sides, ',');
  double product = parts.size() == 3 ? 1 : 0;
  for (const std::string_view part : parts) product *= core::parse_number<unsigned>(trimmed(part)).value_or(0);
  return product > 0 ? std::optional(product) : std::nullopt;
}

// The name is followed by the grid and the block, or in old versions by the time.
core::KernelProfile kernel_named(std::string_view title) {
  core::KernelProfile kernel;
  const std::size_t times = title.rfind(")x(");
  const std::size_t grid = times == npos ? npos : title.rfind('(', times);
  const std::size_t comma = title.rfind(", ");
  if (grid != npos) {
    kernel.blocks = product_of(title.substr(grid + 1, times - grid - 1));
    kernel.block_threads = product_of(before(title.substr(times + 3), ")"));
    title = title.substr(0, grid);
  } else if (comma != npos && starts_with_digit(title.substr(comma + 2)) && is_digit(title.back())) {
    title = title.substr(0, comma);
  }
  kernel.name = trimmed(title);
  return kernel;
}

}  // namespace

// The raw text keeps the stars of pointers, which are no emphasis here.
void NcuHeading::add(const Line& line) { lines_.at(added_++ % lines_.size()) = line.raw; }

std::optional<Launch> NcuHeading::take(std::size_t prefix_words, const Line& line) {
  std::string printed;
  std::vector<std::size_t> starts;
  for (std::size_t i = added_ - std::min(added_, lines_.size()); i < added_; ++i) {
    std::string& kept = lines_.at(i % lines_.size());
    std::ranges::replace(kept, '\t', ' ');
    starts.push_back(printed.size());
    printed += fmt::format("{} ", fmt::join(words_of(without_words(kept, prefix_words)), " "));
  }
  added_ = 0;
  const std::string text = core::lower_case(printed);
  // A summary over launches counts its invocations, and may have no context.
  std::size_t end = find_numbered(text, "context");
  if (end == npos) end = find_numbered(text, "invocations");
  // People cut the heading after the grid and the block.
  if (const std::size_t times = text.rfind(")x("); end == npos && times != npos) end = text.find(") ", times);
  if (end == npos) return std::nullopt;
  if (text[end] == ')') ++end;

  std::erase_if(starts, [&](std::size_t start) { return start > end; });
  const auto title = [&] { return std::string_view(printed).substr(starts.back(), end - starts.back()); };
  while (starts.size() > 1 && lacks_start(title())) starts.pop_back();
  Launch launch{.kernel = kernel_named(title())};
  launch.look.read(Field::index, number_after(text, "device"), line);
  launch.look.read(Field::capability, number_after(text, "cc"), line);
  return launch;
}

}  // namespace truepeak::formats::paste
