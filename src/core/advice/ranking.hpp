#pragma once

#include <algorithm>
#include <cmath>
#include <set>

#include "core/rules/limits.hpp"

namespace truepeak::core {

// A guess's score is how far-fetched it is, from 0 for the first thing that an expert would ask to about 2, plus how
// badly it fits the result.
class Guesses {
 public:
  explicit Guesses(double got) : got_(got) {}

  [[nodiscard]] double got() const { return got_; }

  // A cause that could be of any size.
  void open(Cause cause, double score, std::string check) {
    all_.emplace_back(score, Candidate{cause, std::move(check)});
  }

  // A cause that would give this rate.
  void fitting(Cause cause, double score, double rate, std::string check) {
    constexpr double usual_misfit = 0.15;
    const double misfit = std::abs(std::log(got_ / rate)) / usual_misfit;
    if (misfit < 1.6) open(cause, score + misfit * misfit / 3, std::move(check));
  }

  std::vector<Candidate> likeliest() && {
    std::ranges::stable_sort(all_, {}, &std::pair<double, Candidate>::first);
    std::vector<Candidate> best;
    std::set<Cause> listed;
    for (const auto& [score, candidate] : all_) {
      if (best.size() < policy::most_candidates && listed.insert(candidate.cause).second) best.push_back(candidate);
    }
    return best;
  }

 private:
  double got_;
  std::vector<std::pair<double, Candidate>> all_;
};

// What the library's large multiply gives in this format.
double usual_multiply(const Board& board, Metric metric);

// The result may be of something else than was said.
void guess_other_formats(const Evidence& e, bool slower, Guesses& guesses);
void guess_other_boards(const Evidence& e, double explained, Guesses& guesses);

void guess_shortfall(const Evidence& e, double explained, Guesses& guesses);
// Here the result is a share of what the same code gave before.
void guess_fall(const Evidence& e, Guesses& guesses);
void guess_program_loss(Guesses& guesses);
void guess_excess(const Evidence& e, const Standing& standing, Guesses& guesses);

}  // namespace truepeak::core
