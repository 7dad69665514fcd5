#pragma once

// What every format says of the results of `explain`.

#include <span>

#include "core/records/explanation.hpp"

namespace truepeak::report {

// With more results than this, each gets a line and only some get a ledger.
constexpr std::size_t most_ledgers = 4;

std::string reported_subject(const core::Reported& result);
core::Scale reported_scale(const core::Reported& result, double magnitude);
// Empty without a value.
std::string reported_figure(const core::Reported& result);

struct ShownSteps {
  std::span<const core::Step> steps;  // may be none
  const char* start = "";
  core::Scale scale{};
};

ShownSteps shown_steps(const core::Reported& result);

// One result for each different story, gravest first.
std::vector<const core::Reported*> distinct_stories(std::span<const core::Reported> results);

}  // namespace truepeak::report
