#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/catalog/board.hpp"

namespace truepeak::core {

// The clock at which the data sheet rates this arithmetic.
double rated_clock_mhz(const Board& board, Metric metric);

// The peak: arithmetic at its rated clock, memory at its bandwidth, PCIe in one direction. Nothing
// where the board lacks the unit or we lack the facts.
std::optional<double> peak(const Board& board, Metric metric);

// That of a dense metric's format on 2:4 sparse matrices.
std::optional<double> sparse_peak(const Board& board, Metric metric);

// The arithmetic with the board's highest peak, which is the figure on its box. FP4 is left out, as no kernel of ours
// measures it.
std::optional<Metric> headline_metric(const Board& board);

// Whether so many bytes fit into the board's memory; they do where either size is unknown.
bool fits(const Board& board, std::optional<double> bytes);

// One line of a data sheet.
struct Rating {
  std::string id;  // a metric's id, or "memory" for the peak memory bandwidth
  Metric metric;
  double dense = 0;
  std::optional<double> sparse;
  std::optional<double> clock_mhz;
  std::string arithmetic;
  bool confirmed = true;
};

struct DataSheet {
  Board board;
  std::vector<Rating> ratings;
};

// `clock_mhz` replaces the rated clocks.
DataSheet data_sheet(const Board& board, std::optional<double> clock_mhz = std::nullopt);

}  // namespace truepeak::core
