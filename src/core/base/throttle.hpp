#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace truepeak::core {

// The public ids of NVML's clock event reasons, with their bits, in alphabetical order.
inline constexpr std::array<std::pair<std::string_view, std::uint64_t>, 11> throttle_ids{{
    {"applications", 0x2},
    {"board-limit", 0x200},
    {"display", 0x100},
    {"hardware", 0x8},
    {"hardware-thermal", 0x40},
    {"idle", 0x1},
    {"power", 0x4},
    {"power-brake", 0x80},
    {"reliability", 0x400},
    {"sync-boost", 0x10},
    {"thermal", 0x20},
}};

}  // namespace truepeak::core
