#pragma once

#include <string>
#include <vector>

#include "core/catalog/board.hpp"

namespace truepeak::core {

// A row of data/training.tsv: the published runs of one model with one framework on one chip.
struct TrainingRuns {
  std::string framework;
  std::string chip;
  std::string capability;
  Metric arithmetic = Metric::tensor_bf16;  // whose dense peak the MFUs are shares of
  std::string model;
  double parameters = 0;
  int runs = 0;
  double lowest_mfu = 0;
  double median_mfu = 0;
  double highest_mfu = 0;
};

// For each framework, its runs of the size nearest to this. They are on this board's chip and in this arithmetic, where
// any such were published. The nearest in size come first.
std::vector<TrainingRuns> runs_like(const Board& board, Metric arithmetic, double parameters);

}  // namespace truepeak::core
