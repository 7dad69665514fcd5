#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/rules/limits.hpp"

namespace truepeak::core {

// Below this share of what the steps explain, the user's own code has something worth looking for.
constexpr double code_loses_below = 0.85;

// How likely a cause is, in points. A few points more or less put the guesses of one degree in order.
enum Likelihood {
  almost_certain = 40,
  very_likely = 20,
  likely = 10,
  very_common = 0,  // the first thing that an expert would ask about
  common = -10,
  possible = -20,
  uncommon = -30,
  rare = -40,
};

// Ranks the possible causes of one result.
class Guesses {
 public:
  explicit Guesses(double got) : got_(got) {}

  [[nodiscard]] double got() const { return got_; }
  // A cause that could be of any size.
  void add(Cause cause, double likelihood, const std::string& check);
  // A cause that would give this rate. It loses points the further the result is from that, and is left out if far.
  void add_if_near(double rate, Cause cause, double likelihood, const std::string& check);
  // The ledger keeps only the first few, and one for each cause.
  [[nodiscard]] std::vector<Candidate> likeliest_first() const;

 private:
  double got_;
  std::multimap<double, Candidate, std::greater<>> by_likelihood_;
};

inline constexpr const char* link_check = "read the PCIe link in `nvidia-smi -q` during a transfer";
inline constexpr const char* numa_check =
    "the program may run on a CPU socket far from the GPU; run it under `numactl --cpunodebind=N --membind=N`, with N "
    "from `nvidia-smi topo -m`";
std::string memory_clock_check(const Board& board);

// What the library's large multiply gives in this format.
double usual_multiply(const Board& board, Metric metric);

// The result may be of another number format, or of another board, than was said.
void guess_other_formats(const Evidence& e, bool slower, Guesses& guesses);
void guess_other_boards(const Evidence& e, double explained, Guesses& guesses);

void guess_shortfall(const Evidence& e, double explained, Guesses& guesses);
void guess_program_loss(Guesses& guesses);
void guess_excess(const Evidence& e, const Standing& standing, Guesses& guesses);

// The known mistakes that would account for the remainder of someone else's result.
std::vector<Candidate> guesses_for(const Evidence& e, double got, const Standing& standing,
                                   std::span<const Step> steps);

}  // namespace truepeak::core
