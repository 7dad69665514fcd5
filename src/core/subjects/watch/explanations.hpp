#pragma once

// What to tell a user about each bottleneck.

#include "core/subjects/watch/bottleneck.hpp"

namespace truepeak::core {

struct Telling {
  std::string summary;
  std::vector<Candidate> candidates;
  std::vector<std::string> advice;
};

// For the bottlenecks that bottleneck_in() finds, except `idle` and `shared`.
Telling tell(Bottleneck bottleneck, const Interval& work, const Device& device);

}  // namespace truepeak::core
