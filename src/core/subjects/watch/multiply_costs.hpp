#pragma once

#include "core/records/watched.hpp"

namespace truepeak::core {

// What a command's multiplies take, as shares of a GPU's kernel time, and the worst of the misaligned ones.
struct Misalignment {
  double share = 0;       // that misalignment loses
  double misaligned = 0;  // that those multiplies take
  double multiplies = 0;  // that all of them take
  MultiplyCost worst;
};

// Times the multiplies by the model, and puts the greatest loss first. Together they get no more than the
// `kernel_seconds` that were seen, if any were. Those in a format that the board lacks get no time.
void price(std::vector<MultiplyCost>& costs, const Board& board, std::optional<double> clock_mhz,
           double kernel_seconds);

// Prices the multiplies of the run's command, if it logged any. Nothing unless misalignment costs enough to advise on.
std::optional<Misalignment> price_multiplies(WatchRun& run);

// "pad to 4097x4160x4160".
std::string alignment_remedy(const LoggedMultiply& multiply);

}  // namespace truepeak::core
