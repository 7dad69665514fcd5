#include "formats/trace/nvtx_range.hpp"

#include <algorithm>

#include "formats/trace/argument_lists.hpp"
#include "formats/trace/names.hpp"
#include "formats/trace/numbers.hpp"

namespace truepeak::formats::trace {
namespace {

constexpr std::string_view sequence_label = ", seq = ";
constexpr std::string_view id_label = ", op_id = ";
constexpr std::string_view sizes_label = ", sizes = ";

std::string_view after_label(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  return at == std::string_view::npos ? "" : text.substr(at + label.size());
}

// Reads the list that the text starts with.
std::uint32_t add_sizes(std::string_view text, TraceBuilder& trace) {
  if (!text.starts_with('[')) return 0;
  ArgumentLists lists;
  for (int depth = 0; !text.empty();) {
    const std::size_t length = std::min(text.find_first_not_of("-0123456789"), text.size());
    if (length > 0) {
      lists.sizes.add(text.substr(0, length));
    } else if (text.front() == '[') {
      lists.sizes.open();
      ++depth;
    } else if (text.front() == ']') {
      lists.sizes.close();
      if (--depth == 0) return lists.add_to(trace);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return 0;
}

}  // namespace

core::HostEvent nvtx_range(std::string_view text, TraceBuilder& trace) {
  const std::string_view name =
      text.substr(0, std::min({text.find(sequence_label), text.find(id_label), text.find(sizes_label)}));
  const bool is_operation = (name.size() < text.size() || name.starts_with("aten::")) && !names_a_range(name);
  return {.name = trace.text(name),
          .arguments = add_sizes(after_label(text, sizes_label), trace),
          .sequence = std::max(whole(after_label(text, sequence_label), -1), -1),
          .kind = is_operation ? core::HostEventKind::operation : core::HostEventKind::annotation};
}

}  // namespace truepeak::formats::trace
