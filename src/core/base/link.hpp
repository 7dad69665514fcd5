#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truepeak::core {

// A PCIe link.
struct Link {
  int generation = 0;
  int lanes = 0;

  bool operator==(const Link&) const = default;
};

// Bytes per second in one direction, after line coding; nothing for a generation that we do not know.
std::optional<double> signalling_rate(Link link);

std::optional<Link> link_of(std::optional<int> generation, std::optional<int> lanes);

std::string to_string(Link link);  // "gen5x16"
std::optional<Link> parse_link(std::string_view text);

}  // namespace truepeak::core
