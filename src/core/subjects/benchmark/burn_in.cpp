#include "core/subjects/benchmark/burn_in.hpp"

#include <fmt/format.h>

#include "core/evidence/statistics.hpp"
#include "core/ledger/policy.hpp"
#include "core/rules/faults.hpp"

namespace truepeak::core {

BurnIn burn_in_of(const ComputeRate& rate, const Conditions& conditions) {
  BurnIn run;
  if (rate.wrong_results > 0) {
    run.concerns.push_back({Verdict::suspect,
                            "The test found wrong results, or broke off. Undo any overclock and run it again; if it "
                            "fails again, tell the vendor."});
  }
  const auto& series = rate.operations_per_second;
  if (series.empty()) return run;
  const auto third = (std::ssize(series) + 2) / 3;
  run.settled_rate = median({series.end() - third, series.end()});
  const double fall = 1 - run.settled_rate / median({series.begin(), series.begin() + third});
  if (fall > policy::limited_above && heat_of(conditions) >= Heat::at_its_limit) {
    run.concerns.push_back(
        {Verdict::limited,
         fmt::format("The rate fell by {:.0f}% during the test, while the board was hot.", 100 * fall),
         Candidate{Cause::thermal, "see whether it holds its first rate with better cooling"}});
  }
  return run;
}

}  // namespace truepeak::core
