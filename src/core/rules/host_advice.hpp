#pragma once

// The parts of advice that differ between Linux, Windows, WSL, laptops and Jetsons.

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/catalog/device.hpp"

namespace truepeak::core {

// How to run nvidia-smi with each of these arguments, which change a setting: "`sudo nvidia-smi -rgc`".
std::string setting_commands(const BoardSettings& settings, std::initializer_list<std::string_view> arguments);

// Whether CUDA 12, and so truepeak's own benchmarks, can be had for this board.
bool can_be_measured(const Board& board);

// What shows the programs that use the device: "`nvidia-smi`".
std::string process_viewer(const Board& board, const BoardSettings& settings);

// What gives a laptop its highest limits, as the subject of a sentence.
std::string laptop_remedy(const BoardSettings& settings);

// Whether a power mode sets the clocks. A GB10 is built like a Jetson, but is run like any other board.
bool is_jetson(const Board& board);

// What to try where a clock is low and the board does not say why, as a sentence.
std::string stuck_clock_remedy(const Board& board, const BoardSettings& settings);

// What gives a Jetson its highest clocks, as the subject of a sentence.
inline constexpr std::string_view jetson_remedy = "`sudo jetson_clocks`, in the highest mode of `nvpmodel`,";

// Windows then owns the GPU's memory: it hides who uses it, and moves buffers into system memory without a word.
bool pages_memory(const BoardSettings& settings);

inline constexpr std::string_view spill_check =
    "Windows may have moved buffers into system memory; see whether Task Manager's shared GPU memory grows, and close "
    "other programs";

}  // namespace truepeak::core
