#pragma once

// One GPU's step after a change, or on another board. Its times leave out the profiler, and any wait for other ranks.

#include <span>

#include "core/subjects/step/work/costs.hpp"

namespace truepeak::core {

class Forecaster {
 public:
  Forecaster(const StepSample& sample, const Plan& traced, const CostModel* model);

  [[nodiscard]] double unprofiled_seconds() const { return unprofiled_; }  // with those waits
  [[nodiscard]] double own_seconds() const { return step_of(own_); }
  // Each change that applies, whatever it gains. There are none where other processes blur the kernels' times, or
  // for a program that was seen not to repeat its work.
  [[nodiscard]] std::vector<Fix> fixes() const;
  // Those of the changes that apply, together.
  [[nodiscard]] Combination all_of(std::span<const Change> changes) const;
  // Needs the model of the traced board.
  [[nodiscard]] BoardPrediction on(const Board& board) const;

 private:
  [[nodiscard]] bool can_change_the_work() const;
  [[nodiscard]] double step_of(const Plan& plan) const;
  [[nodiscard]] StepEstimate estimate(Plan plan, double error) const;

  const StepSample& sample_;
  Plan own_;
  const CostModel* model_;
  double board_ratio_;
  double replayed_;  // the traced plan, without the profiler
  double unprofiled_;
};

// A time that a simpler account gave after a change, with what that account missed before it.
constexpr double with_remainder(double after, double before, double truly_before) {
  return truly_before >= before ? after + truly_before - before : after * truly_before / before;
}

}  // namespace truepeak::core
