#pragma once

#include <span>
#include <vector>

#include "core/records/result.hpp"

namespace truepeak::measure {

// The acceleration of each body by all the others.
template <typename Real>
class Bodies {
 public:
  Bodies(std::uint64_t count, core::Data data) : count_(count), data_(data) {}

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] core::Params params() const { return {{"bodies", count_}}; }
  [[nodiscard]] core::Footprint footprint() const;

  // All x, then all y, all z and all masses.
  const std::vector<Real>& input();

  // `sums` holds all x, y and z of so many `steps`, added up, and may come in several parts of that form, which add up
  // too. A sample of bodies is worked out by the textbook's formula, and all must be finite. Throws WrongResult.
  void check(std::span<const Real> sums, std::uint64_t steps);

 private:
  std::uint64_t count_;
  core::Data data_;
  std::vector<Real> input_;
};

}  // namespace truepeak::measure
