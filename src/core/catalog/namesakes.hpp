#pragma once

// A driver gives one name to variants of a board, to a laptop's GPU and a desktop's, and to all Jetsons of a
// generation.

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/board.hpp"

namespace truepeak::core {

// What a driver, or a tool's output, shows of a GPU.
struct Clues {
  std::optional<int> sms;
  std::optional<double> memory_bytes;
  std::optional<double> l2_bytes;
  std::optional<double> rated_clock_mhz;
  std::optional<double> rated_memory_clock_mhz;
  std::optional<double> running_memory_clock_mhz;
  std::optional<double> bus_bits;
  std::optional<double> rated_power_limit_w;  // the default one, or else the highest
  std::optional<double> power_limit_w;        // which someone may have lowered
  bool has_battery = false;
  std::optional<std::string> jetson_model;  // from the device tree
};

// Those with the SMs and the memory shown, which may be none.
std::vector<const Board*> of_this_size(std::vector<const Board*> namesakes, const Clues& clues);

// Those that the other clues speak for, the likeliest first. A clue that fits none of them is passed over.
std::vector<const Board*> likeliest(std::vector<const Board*> namesakes, const Clues& clues);

// The row, with the facts that the driver knows better than the catalog.
Board as_shown(Board board, const Clues& clues);

// A driver's memory clock is half the data rate, for every type of memory.
double gbps_per_pin_at(double memory_clock_mhz);

}  // namespace truepeak::core
