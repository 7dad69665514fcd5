#pragma once

// The step after a change, or on another board.

#include "core/subjects/step/work/costs.hpp"

namespace truepeak::core {

class Forecaster {
 public:
  Forecaster(const StepSample& sample, const Plan& traced, const CostModel* model);

  [[nodiscard]] double unprofiled_seconds() const { return unprofiled_; }
  [[nodiscard]] std::vector<Fix> fixes() const;
  [[nodiscard]] std::optional<Combination> all_of(const std::vector<Fix>& fixes) const;
  // Needs the model of the traced board.
  [[nodiscard]] BoardPrediction on(const Board& board) const;

 private:
  [[nodiscard]] double step_of(const Plan& plan) const;
  [[nodiscard]] StepEstimate estimate(Plan plan, double error) const;

  const StepSample& sample_;
  const Plan& traced_;
  const CostModel* model_;
  double board_ratio_;
  double replayed_;  // the traced plan, without the profiler
  double unprofiled_;
};

}  // namespace truepeak::core
