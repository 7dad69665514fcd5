#include "core/catalog/namesakes.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/base/quantity.hpp"
#include "core/catalog/catalog.hpp"

namespace truepeak::core {
namespace {

using Namesakes = std::vector<const Board*>;

// ECC, firmware and, on a Jetson, the system take up to a fifth of the advertised memory.
constexpr double least_memory_shown = 0.8;
constexpr double most_memory_shown = 1.05;
// Sources round clocks, and many boards lower the memory's by some percent under CUDA.
constexpr double rating_slack = 1.03;
constexpr double memory_clock_slack = 1.06;
// Makers of desktop boards raise the reference clock by up to this much, and never lower it.
constexpr double factory_overclock = 1.15;
// They keep at least this share of the reference power limit.
constexpr double least_desktop_power = 0.9;
// The slowest memory that makers fit to a laptop's GPU, as a share of the fastest.
constexpr double slowest_laptop_memory = 0.6;

// A Jetson's driver gives a GPU's clock as the memory's, and any width.
bool misreports_memory(const Board& board) { return board.segment == Segment::embedded; }

bool holds_memory(double memory_gb, double shown_bytes) {
  const double share = shown_bytes / gibibyte / memory_gb;
  return share > least_memory_shown && share < most_memory_shown;
}

// Chips of twice the density double a card's memory and change nothing else.
bool holds_doubled_memory(const Board& board, double shown_bytes) {
  return board.segment != Segment::embedded && holds_memory(2 * board.memory_gb.value(), shown_bytes);
}

template <typename Fits>
void keep_if_any(Namesakes& found, const Fits& fits) {
  if (std::ranges::any_of(found, fits)) std::erase_if(found, [&](const Board* board) { return !fits(board); });
}

// Within each segment, because a laptop's row holds the top of a range.
template <typename Gap>
void keep_nearest(Namesakes& found, const Gap& gap) {
  const Namesakes all = found;
  std::erase_if(found, [&](const Board* board) {
    return std::ranges::any_of(
        all, [&](const Board* other) { return other->segment == board->segment && gap(other) < gap(board); });
  });
}

// Keeps the laptops if only laptops fit, and the others if no laptop does.
template <typename Fits>
void keep_the_kind_that(Namesakes& found, const Fits& fits) {
  keep_if_any(found, [&, all = found](const Board* board) {
    return std::ranges::any_of(
        all, [&](const Board* other) { return other->is_laptop() == board->is_laptop() && fits(other); });
  });
}

// The device tree names the kind of module, as in "Orin NX", and a Super mode, but not the size.
bool is_in_model(const Board& board, const std::string& model) {
  if (board.name.ends_with("Super") != (model.find("Super") != std::string::npos)) return false;
  std::istringstream words(plain_model_of(board).name);
  for (std::string word; words >> word;) {
    if (word != "Jetson" && !word.ends_with("GB") && model.find(word) == std::string::npos) return false;
  }
  return true;
}

void go_by_module(Namesakes& found, const Clues& clues) {
  if (clues.jetson_model)
    keep_if_any(found, [&](const Board* board) { return is_in_model(*board, *clues.jetson_model); });
  // Modules can differ in nothing but the clock, which the driver gives whatever the power mode.
  if (clues.rated_clock_mhz)
    keep_nearest(found, [&](const Board* board) { return std::abs(board->boost_mhz - *clues.rated_clock_mhz); });
}

void go_by_memory_clock(Namesakes& found, const Clues& clues) {
  const auto share_of = [](const Board* board, double mhz) {
    return gbps_per_pin_at(mhz) / board->gbps_per_pin.value();
  };
  const auto is_near = [](double share) { return share < memory_clock_slack && share > 1 / memory_clock_slack; };
  if (const auto mhz = clues.rated_memory_clock_mhz) {
    keep_the_kind_that(found, [&](const Board* board) {
      return is_near(share_of(board, *mhz)) || (board->is_laptop() && share_of(board, *mhz) < 1);
    });
    keep_nearest(found, [&](const Board* board) { return std::abs(std::log(share_of(board, *mhz))); });
  } else if (const auto running_mhz = clues.running_memory_clock_mhz) {
    keep_if_any(found, [&](const Board* board) { return is_near(share_of(board, *running_mhz)); });
  }
}

void go_by_rated_clock(Namesakes& found, double mhz) {
  keep_the_kind_that(found, [&](const Board* board) {
    const double share = mhz / board->boost_mhz;
    return board->is_laptop() ? share < rating_slack : share > 1 / rating_slack && share < factory_overclock;
  });
}

void go_by_power(Namesakes& found, const Clues& clues) {
  const auto watts = clues.rated_power_limit_w ? clues.rated_power_limit_w : clues.power_limit_w;
  if (!watts) return;
  const bool desktops_limit = std::ranges::any_of(found, [&](const Board* board) {
    return !board->is_laptop() && *watts >= least_desktop_power * board->tdp_w.value_or(0);
  });
  if (desktops_limit || clues.rated_power_limit_w) {
    keep_if_any(found, [&](const Board* board) { return board->is_laptop() != desktops_limit; });
    return;
  }
  // A low limit that may have been set by hand only makes the laptop likelier.
  std::ranges::stable_partition(
      found, [&](const Board* board) { return board->is_laptop() && *watts <= board->tdp_w.value_or(0); });
}

}  // namespace

double gbps_per_pin_at(double memory_clock_mhz) { return 2 * memory_clock_mhz * mega / giga; }

Namesakes of_this_size(Namesakes namesakes, const Clues& clues) {
  std::erase_if(namesakes, [&](const Board* board) { return clues.sms.value_or(board->sms) != board->sms; });
  if (!clues.memory_bytes) return namesakes;
  const double bytes = *clues.memory_bytes;
  const auto as_sold = [&](const Board* board) { return holds_memory(board->memory_gb.value(), bytes); };
  std::erase_if(namesakes, [&](const Board* board) { return !as_sold(board) && !holds_doubled_memory(*board, bytes); });
  keep_if_any(namesakes, as_sold);
  keep_nearest(namesakes, [&](const Board* board) { return std::abs(bytes / gibibyte - board->memory_gb.value()); });
  return namesakes;
}

Namesakes likeliest(Namesakes namesakes, const Clues& clues) {
  if (namesakes.size() < 2) return namesakes;
  if (misreports_memory(*namesakes.front())) {
    go_by_module(namesakes, clues);
    return namesakes;
  }
  go_by_memory_clock(namesakes, clues);
  if (clues.rated_clock_mhz) go_by_rated_clock(namesakes, *clues.rated_clock_mhz);
  go_by_power(namesakes, clues);
  // Last, because a battery may be a UPS, and a laptop may have a desktop's card in an enclosure.
  if (clues.has_battery) keep_if_any(namesakes, [](const Board* board) { return board->is_laptop(); });
  return namesakes;
}

Board as_shown(Board board, const Clues& clues) {
  if (clues.l2_bytes) board.l2_mb = *clues.l2_bytes / mebibyte;
  if (clues.memory_bytes && holds_doubled_memory(board, *clues.memory_bytes))
    board.memory_gb = 2 * board.memory_gb.value();
  if (misreports_memory(board) || !clues.rated_memory_clock_mhz) return board;

  const double gbps = gbps_per_pin_at(*clues.rated_memory_clock_mhz);
  const double bus_bits = clues.bus_bits.value_or(board.bus_bits.value());
  const double share = gbps * bus_bits / (board.gbps_per_pin.value() * board.bus_bits.value());
  const bool makers_choice = board.is_laptop() && share < 1 / rating_slack && share > slowest_laptop_memory;
  if (share > rating_slack || makers_choice) {
    board.gbps_per_pin = gbps;
    board.bus_bits = bus_bits;
  }
  return board;
}

}  // namespace truepeak::core
