#pragma once

// What the readers of each kind of curve share.

#include "core/records/sweep.hpp"
#include "core/subjects/sweep/curve.hpp"
#include "core/subjects/sweep/subject.hpp"

namespace truepeak::core {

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

  [[nodiscard]] std::optional<double> detail(std::size_t point, const char* key) const;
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
constexpr bool accounts_for(double predicted, double measured) { return predicted >= 0.6 * measured; }

// Where a GPU's rate reaches half of its best. It has a cause if a call's fixed cost accounts for that.
std::optional<Cliff> half_rate_knee(const Swept& swept);

std::vector<Cliff> memory_cliffs(const Swept& swept);
std::vector<Cliff> multiply_cliffs(const Swept& swept);
std::vector<Cliff> transform_cliffs(const Swept& swept);
std::vector<Cliff> block_cliffs(const Swept& swept);

// Nothing unless the curve reaches well to both sides of its ridge.
std::optional<Roof> measured_roof(const Swept& swept);
std::optional<Roof> rated_roof(const Swept& swept);
std::vector<Cliff> roofline_cliffs(const Swept& swept);

}  // namespace truepeak::core
