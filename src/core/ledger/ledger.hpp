#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/quantity.hpp"
#include "core/ledger/causes.hpp"

namespace truepeak::core {

enum class Basis { specification, measured, experiment, reported, model, typical };

constexpr auto ids_of(Basis /*tag*/) {
  using enum Basis;
  return ids_by_value<Basis>({{specification, "specification"},
                              {measured, "measured"},
                              {experiment, "experiment"},
                              {reported, "reported"},
                              {model, "model"},
                              {typical, "typical"}});
}

// Gravest first.
enum class Verdict { impossible, suspect, limited, healthy, unknown };

constexpr auto ids_of(Verdict /*tag*/) {
  using enum Verdict;
  return ids_by_value<Verdict>({{impossible, "impossible"},
                                {suspect, "suspect"},
                                {limited, "limited"},
                                {healthy, "healthy"},
                                {unknown, "unknown"}});
}

struct Step {
  Cause cause = Cause::unexplained;
  double from = 0;
  double to = 0;
  Basis basis = Basis::measured;
  std::string evidence;
  double recoverable = 0;  // the share of the rate that the user can win back; it is not saved

  [[nodiscard]] double change() const { return to / from - 1; }
};

// A guess at the unexplained remainder, with the check that would confirm it.
struct Candidate {
  Cause cause = Cause::unexplained;
  std::string check;
};

// The chain from the expected figure, or else the peak, to a result. Work without a peak has no steps.
struct Ledger {
  Unit unit = Unit::operations_per_second;
  Verdict verdict = Verdict::unknown;
  std::vector<Step> steps;
  std::vector<Candidate> candidates;
  std::vector<std::string> advice;
  std::optional<double> healthy_from;   // the least that healthy devices give in this work, or the longest they take
  std::vector<std::string> key_advice;  // why it has this verdict and what to do, to be said first; it is not saved
  // Of an `unknown` verdict. The advice holds both.
  std::string open_question;
  std::optional<std::string> command;  // that would decide it
};

}  // namespace truepeak::core
