#pragma once

// A run that went wrong must not cost the user the last one that went well.

#include <string>

#include "app/checkup/outcome.hpp"
#include "cli/output/destinations.hpp"
#include "core/records/any_run.hpp"

namespace truepeak::cli {

using AnyOutcome = app::Outcome<core::AnyRun>;

// False if all that it has to say is why nothing was measured.
bool has_results(const core::AnyRun& run);

// Those that a watch collected.
std::span<const core::MultiplyCost> multiplies_of(const core::AnyRun& run);
// Whether this is a saved run with results, or may be.
bool holds_results(const std::string& path);

// Whether the file holds more than `run` would put in its place. `run` is that of the outcome, or one device's part.
bool would_lose_results(Format format, const std::string& path, const core::AnyRun& run, const AnyOutcome& outcome);

// Whether there is such a file, with anything in it.
bool has_content(const std::string& path);

}  // namespace truepeak::cli
