#include "formats/trace/names.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace truepeak::formats::trace {

std::string_view without_version(std::string_view call) {
  return call.starts_with("cu") ? call.substr(0, call.find('_')) : call;
}

// An operator has a namespace, as "aten::mm" has, or is one identifier, as "MmBackward0" and a Triton kernel are.
bool names_a_range(std::string_view name) {
  if (name.starts_with("aten::") || name.starts_with("autograd::") || name.starts_with("torch::")) return false;
  if (core::contains(name, "::")) return core::contains(name, " ") || name.starts_with("FSDP::");
  const auto is_no_letter = [](char byte) {
    return byte == '#' || byte == '.' || byte == ' ' || byte == ':' || byte == '/';
  };
  return std::ranges::any_of(name, is_no_letter) || name == "forward" || name == "backward";
}

}  // namespace truepeak::formats::trace
