#pragma once

#include "app/checkup/checkup.hpp"
#include "app/devices/open_device.hpp"
#include "app/gemm/multiply_experiments.hpp"
#include "measure/harness.hpp"
#include "measure/multiply.hpp"

namespace truepeak::app {

// A multiply with one of the kernels that the library proposes for it.
struct Contender {
  measure::MultiplyJob job;
  std::size_t proposal = 0;
  double rate = 0;
};

// Measures multiplies on one GPU, with the experiments that size their ledgers. Its functions throw what a workload
// throws.
class MultiplyStudy {
 public:
  MultiplyStudy(const OpenDevice& opened, const Plan& plan, const Observer& observer);

  // Of the library's proposals, timed in short bursts.
  Contender fastest_proposal(const measure::MultiplyJob& job);

  // The mean rate of a load that follows another straight away.
  double sustained_rate(const Contender& contender);

  // Fills in the result's metric and outcome.
  void measure(const Contender& contender, core::Result& result);

  [[nodiscard]] const std::vector<std::string>& notes() const { return experimenter_.notes(); }

 private:
  measure::Target& target_;
  measure::Timer& timer_;
  Plan plan_;
  measure::Harness harness_;
  Experimenter experimenter_;
};

}  // namespace truepeak::app
