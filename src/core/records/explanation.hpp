#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/evidence/pasted.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// The ledger of something that truepeak did not measure: someone's number, a GPU's state, or a profiled kernel.
struct Reported {
  std::string id;  // a metric's, a benchmark's or a phase's, or "state" or "kernel"
  Params params;
  std::optional<Metric> metric;
  std::optional<std::string> board;
  std::optional<int> device;  // its number in the files, where they hold several GPUs
  std::optional<double> peak;
  std::optional<double> expected;
  std::optional<double> value;
  std::optional<double> mfu;  // of training
  std::optional<double> clock_mhz;
  std::optional<double> power_w;
  Ledger ledger;
};

// The gravest of their verdicts, and `unknown` of none.
inline Verdict gravest_of(std::span<const Reported> results) {
  Verdict gravest = results.empty() ? Verdict::unknown : Verdict::healthy;
  for (const Reported& result : results) gravest = graver(gravest, result.ledger.verdict);
  return gravest;
}

struct Explanation {
  std::vector<Reported> results;
  std::vector<std::string> notes;  // what was assumed, or read charitably
  std::vector<Pasted> readings;
};

}  // namespace truepeak::core
