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

  // By mamf-finder's method, with the library's first pick: the mean of the fastest calls of the rounds in that time.
  double cold_rate(const measure::MultiplyJob& job, double seconds);

  // The last round of that method, after enough of them for the clock to settle. Nothing, and a note, if it
  // cannot run.
  std::optional<core::Window> cold_calls(const measure::MultiplyJob& job);

  // Fills in the result's metric and outcome.
  void measure(const Contender& contender, core::Result& result);

  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  // At least one, and until the time is over.
  std::vector<core::Window> cold_rounds(measure::MultiplyJob job, double seconds);

  measure::Target& target_;
  measure::Timer& timer_;
  Plan plan_;
  std::function<bool()> interrupted_;
  measure::Harness harness_;
  Experimenter experimenter_;
  std::vector<std::string> notes_;
};

}  // namespace truepeak::app
