#include "core/base/link.hpp"

#include <fmt/core.h>

#include <array>
#include <climits>

#include "core/base/text.hpp"

namespace truepeak::core {

std::optional<double> signalling_rate(Link link) {
  // Transfers per second, times the share that the line code (or Gen6's flit) leaves for data.
  constexpr std::array lane_bits{2.5e9 * 8 / 10,   5e9 * 8 / 10,     8e9 * 128 / 130,
                                 16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
  if (link.generation < 1 || link.generation > std::ssize(lane_bits) || link.lanes < 1) return std::nullopt;
  return lane_bits.at(static_cast<std::size_t>(link.generation - 1)) / CHAR_BIT * link.lanes;
}

std::optional<Link> link_of(std::optional<int> generation, std::optional<int> lanes) {
  return generation && lanes ? std::optional(Link{*generation, *lanes}) : std::nullopt;
}

std::string to_string(Link link) { return fmt::format("gen{}x{}", link.generation, link.lanes); }

std::optional<Link> parse_link(std::string_view text) {
  if (!text.starts_with("gen")) return std::nullopt;
  const auto parts = split(text.substr(3), 'x');
  if (parts.size() != 2) return std::nullopt;
  return link_of(parse_number<int>(parts[0]), parse_number<int>(parts[1]));
}

}  // namespace truepeak::core
