#include "formats/trace/argument_lists.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "formats/trace/numbers.hpp"

namespace truepeak::formats::trace {
namespace {

// One argument's entry in a list: a value, a list of numbers or a list of such lists.
struct ListEntry {
  std::string_view value;
  std::vector<std::int64_t> numbers;
  std::vector<std::vector<std::int64_t>> lists;
};

std::vector<ListEntry> entries_of(const FlatList& list) {
  std::vector<ListEntry> entries;
  int depth = 0;
  for (std::string_view rest = list.tokens(); !rest.empty(); rest.remove_prefix(1)) {
    if (rest.front() == FlatList::closing) {
      --depth;
      continue;
    }
    if (depth == 1) entries.emplace_back();
    if (rest.front() == FlatList::opening) {
      if (++depth == 3) entries.back().lists.emplace_back();
      continue;
    }
    const std::string_view value = rest.substr(1, rest.find(FlatList::value_end) - 1);
    rest.remove_prefix(value.size() + 1);
    if (depth == 1) entries.back().value = value;
    if (depth == 2) entries.back().numbers.push_back(whole<std::int64_t>(value));
    if (depth == 3) entries.back().lists.back().push_back(whole<std::int64_t>(value));
  }
  return entries;
}

// No tensor has a negative size or 2^60 elements, and products of such sizes would overflow.
std::vector<std::int64_t> if_possible(std::vector<std::int64_t> sizes) {
  double elements = 1;
  for (const std::int64_t size : sizes) {
    elements *= static_cast<double>(std::max<std::int64_t>(size, 1));
    if (size < 0 || elements > 0x1p60) return {};
  }
  return sizes;
}

core::TracedArguments parse_arguments(const ArgumentLists& lists) {
  std::array columns{entries_of(lists.sizes), entries_of(lists.strides), entries_of(lists.types),
                     entries_of(lists.values)};
  auto& [sizes, strides, types, values] = columns;
  core::TracedArguments arguments(std::max(sizes.size(), types.size()));
  for (std::vector<ListEntry>& column : columns) column.resize(arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    core::TracedArgument& argument = arguments[index];
    argument.type = types[index].value;
    argument.sizes = if_possible(sizes[index].numbers);
    if (strides[index].numbers.size() == argument.sizes.size()) argument.strides = strides[index].numbers;
    for (const auto& part : sizes[index].lists) argument.parts.push_back(if_possible(part));
    argument.value = values[index].value;
  }
  return arguments;
}

}  // namespace

void ArgumentLists::clear() {
  for (FlatList* list : {&sizes, &strides, &types, &values}) list->clear();
}

std::uint32_t ArgumentLists::add_to(TraceBuilder& trace) {
  if (sizes.tokens().empty() && types.tokens().empty()) return 0;
  key_.clear();
  for (const FlatList* list : {&sizes, &strides, &types, &values}) (key_ += list->tokens()) += FlatList::value_end;
  return trace.arguments(key_, [&] { return parse_arguments(*this); });
}

}  // namespace truepeak::formats::trace
