#pragma once

// Compares the steps of two profiles.

#include "core/compare/comparison.hpp"
#include "core/records/profile.hpp"

namespace truepeak::core::compare {

struct NamedProfile {
  std::string file;
  Profile profile;
};

// With a tolerance, `before` is a baseline. Throws BadInput for a step that takes no time.
Comparison compare_profiles(const NamedProfile& before, const NamedProfile& after, std::optional<double> tolerance);

// The operations that are new, are gone, have another shape or format, or take another time. Largest change first.
std::vector<OperationChange> changed_operations(const ProfiledStep& before, const ProfiledStep& after);

}  // namespace truepeak::core::compare
