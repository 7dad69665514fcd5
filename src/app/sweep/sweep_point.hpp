#pragma once

#include "app/sweep/sweep.hpp"
#include "measure/harness.hpp"

namespace truepeak::app {

// Measures the points of a sweep on one device. Its functions throw what a workload throws.
class PointMeter {
 public:
  PointMeter(measure::Target& target, const SweepRequest& request, const Observer& observer);

  // Not yet measured.
  [[nodiscard]] core::Result result_at(double value) const;

  // Fills in the result, and returns the value that was really used: a benchmark may round a size.
  // One that the benchmark rounds to the `previous` value is not measured again.
  double measure(double value, double previous, core::Result& result);

  // Of one call with next to no work, where a call has a fixed cost.
  std::optional<double> floor_seconds();

 private:
  [[nodiscard]] std::unique_ptr<measure::Workload> make(double value, core::Data data) const;

  measure::Target& target_;
  const SweepRequest& request_;
  const core::SweepTopic& topic_;
  bool on_gpu_;
  measure::Harness harness_;
};

}  // namespace truepeak::app
