#pragma once

// Finds the cliffs of a sweep and their causes. Each kind of curve has a file of its own.

#include "core/records/sweep.hpp"
#include "core/subjects/sweep/curve.hpp"
#include "core/subjects/sweep/subject.hpp"

namespace truepeak::core {

// Losses are logarithms. This is the least that is a cliff, unless a kind of curve has its own.
constexpr double least_cliff = 0.1;
// A cause must predict this much of a loss to account for it.
constexpr double accounted_from = 0.6;

// The measured points of a sweep, with the evidence around them.
class Swept {
 public:
  // The run has a result. Both outlive this.
  Swept(const DeviceRun& run, const Sweep& its_sweep);

  const Device& device;
  const Sweep& sweep;
  std::string id;
  Subject subject;
  Board board;
  std::vector<CurvePoint> curve;
  std::vector<const Result*> results;  // one for each point of the curve

  [[nodiscard]] std::optional<double> detail(std::size_t point, const char* key) const {
    return find_detail(results[point]->measured()->details, key);
  }
  [[nodiscard]] std::string text(double at) const { return value_text(subject, at); }
  // The first at or beyond this place, or else the last.
  [[nodiscard]] std::size_t point_at(double at) const;
  [[nodiscard]] Spot spot(std::size_t point) const;
  [[nodiscard]] double loss(Fall fall) const { return loss_between(curve[fall.before], curve[fall.after]); }

  // Still without a cause, unless another process took the time that was lost.
  [[nodiscard]] Cliff cliff_at(Fall fall) const;
  // Where the curve first reaches this share of its best, if it starts well below that. Still without a cause.
  [[nodiscard]] std::optional<Cliff> knee_at(double share) const;
};

// Gives a cliff its cause, unless it has one.
void name_cliff(Cliff& cliff, Mechanism mechanism, std::string title, std::string evidence);

// Whether a cause that predicts this loss accounts for the one that was measured. Both are logarithms.
constexpr bool accounts_for(double predicted, double measured) { return predicted >= accounted_from * measured; }

// Where a GPU's rate reaches half of its best. It has a cause if a call's fixed cost accounts for that.
std::optional<Cliff> half_rate_knee(const Swept& swept);

std::vector<Cliff> memory_cliffs(const Swept& swept);
std::vector<Cliff> multiply_cliffs(const Swept& swept);
std::vector<Cliff> transform_cliffs(const Swept& swept);
std::vector<Cliff> block_cliffs(const Swept& swept);
// Also sets the sweep's roofs.
std::vector<Cliff> roofline_cliffs(const Swept& swept, Sweep& sweep);

// Sets the points' peaks, and the sweep's cliffs and roofs, from the raw evidence. The points get no ledger: the rules
// are for work that is meant to reach a peak. Throws BadInput if the sweep does not fit the results.
void explain_sweep(DeviceRun& run, Sweep& sweep);

}  // namespace truepeak::core
