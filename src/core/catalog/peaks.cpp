#include "core/catalog/peaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "core/base/quantity.hpp"

namespace truepeak::core {

double rated_clock_mhz(const Board& board, Metric metric) {
  return has_tensor_rating(metric) ? board.tensor_boost_mhz.value_or(board.boost_mhz) : board.boost_mhz;
}

std::optional<double> peak(const Board& board, Metric metric) {
  if (is_pcie(metric)) return board.pcie ? signalling_rate(*board.pcie) : std::nullopt;
  if (is_memory(metric)) {
    if (!board.bus_bits || !board.gbps_per_pin) return std::nullopt;
    return *board.bus_bits / CHAR_BIT * *board.gbps_per_pin * giga;
  }
  const auto rate = board.rates.of(metric);
  if (!rate || board.boost_mhz <= 0) return std::nullopt;
  return board.sms * *rate * rated_clock_mhz(board, metric) * mega;
}

std::optional<double> sparse_peak(const Board& board, Metric metric) {
  const auto sparse = sparse_twin(metric);
  return sparse ? peak(board, *sparse) : std::nullopt;
}

std::optional<Metric> headline_metric(const Board& board) {
  using enum Metric;
  // Among equal peaks, the first is the one that NVIDIA advertises.
  constexpr std::array candidates{sparse_fp8, sparse_int8, tensor_int8, tensor_fp16, fp32, fp16};
  const Metric highest = std::ranges::max(candidates, {}, [&](Metric each) { return peak(board, each).value_or(0); });
  return board.segment != Segment::cpu && peak(board, highest) ? std::optional(highest) : std::nullopt;
}

bool fits(const Board& board, std::optional<double> bytes) {
  const double room = board.memory_gb.value_or(0) * gibibyte;
  return room <= 0 || bytes.value_or(0) <= room;
}

DataSheet data_sheet(const Board& board, std::optional<double> clock_mhz) {
  std::vector<Rating> ratings;
  for (const auto& [metric, rate] : board.rates.dense) {
    const double clock = clock_mhz.value_or(rated_clock_mhz(board, metric));
    const double cycles = board.sms * clock * mega;
    Rating& rating = ratings.emplace_back(
        Rating{.id = std::string(id_of(metric)),
               .metric = metric,
               .dense = rate * cycles,
               .clock_mhz = clock,
               .arithmetic = fmt::format("{} SMs x {:g} a cycle x {:g} MHz", board.sms, rate, clock),
               .confirmed = !board.rates.unconfirmed.contains(metric)});
    if (board.rates.sparse.contains(metric)) rating.sparse = board.rates.sparse.at(metric) * cycles;
  }
  if (const auto bandwidth = peak(board, Metric::memory_read)) {
    ratings.push_back(
        {.id = "memory",
         .metric = Metric::memory_read,
         .dense = *bandwidth,
         .arithmetic = fmt::format("{:g} bits x {:g} Gb/s / 8", board.bus_bits.value(), board.gbps_per_pin.value())});
  }
  for (const Metric metric : {Metric::pcie_h2d, Metric::pcie_d2h}) {
    const auto rate = peak(board, metric);
    if (!rate || !board.pcie) continue;
    ratings.push_back({.id = std::string(id_of(metric)),
                       .metric = metric,
                       .dense = *rate,
                       .arithmetic = fmt::format("{} Gen{} lanes x {} GB/s", board.pcie->lanes, board.pcie->generation,
                                                 format_number(*rate / board.pcie->lanes / giga))});
  }
  return {board, ratings};
}

}  // namespace truepeak::core
