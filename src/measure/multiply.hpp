#pragma once

#include <algorithm>

#include "core/evidence/experiments.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {

struct MultiplyJob {
  std::string benchmark;  // "gemm.bf16"
  core::Shape shape;
  std::uint64_t batch = 1;
  core::Layout layout = core::Layout::nt;
  core::Data data = core::Data::random;
  bool cold = false;  // its restore() empties the cache, and fills the output with noise

  bool operator==(const MultiplyJob&) const = default;
};

// How much faster a trial is than its rival, in both cycles and time: the clock moves from trial to trial, and a kernel
// that saves cycles may spend them on power.
inline double gain_of(const Timing& trial, const Timing& rival) {
  const double in_time = rival.seconds / trial.seconds;
  return std::min(in_time, in_time * rival.clock_mhz.value_or(1) / trial.clock_mhz.value_or(1));
}

// Whether that is more than a trial's noise.
inline bool is_clear_gain(const Timing& trial, const Timing& rival) { return gain_of(trial, rival) > 1.03; }

// A library's multiply, at first with its first proposal and one call to a unit.
class Multiply : public Workload {
 public:
  [[nodiscard]] virtual std::size_t proposals() const = 0;
  virtual void choose(std::size_t proposal) = 0;
  [[nodiscard]] virtual std::optional<core::KernelTile> tile() const = 0;

  // From now on a unit is a graph of so many calls, which takes the host out of the timing. 0 and 1 are a plain call.
  virtual void use_graph(std::uint64_t calls) = 0;

  // The chosen kernel on so many copies of the operands, with other values in each. The calls of a graph take them in
  // turn, and all write the same output.
  [[nodiscard]] virtual std::unique_ptr<Multiply> on_copies(std::uint64_t copies) const = 0;

  // The chosen kernel on another shape. Running it throws CannotRun if the kernel does not take that.
  [[nodiscard]] virtual std::unique_ptr<Multiply> at_shape(core::Shape shape) const = 0;
};

}  // namespace truepeak::measure
