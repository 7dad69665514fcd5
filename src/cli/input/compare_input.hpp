#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/compare/compare.hpp"

namespace truepeak::cli {

// Which counts, where a folder has both a run and a partial one that was saved beside it.
enum class Prefer { latest, whole };

// The files named, and every .json file in the folders named. A bad file is only noted.
core::compare::Runs read_runs(std::span<const std::string> paths, Prefer preferred);

// Throws BadInput with the cause. `role` is as in "there is no baseline".
void require_a_run(const core::compare::Runs& runs, const char* role);

}  // namespace truepeak::cli
