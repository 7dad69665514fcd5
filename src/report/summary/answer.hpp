#pragma once

// The sentences that open an output: whether anything is wrong, and what to do.

#include <string>

#include "core/records/run.hpp"
#include "core/records/watched.hpp"

namespace truepeak::report {

// The first sentence alone.
std::string_view answer_to(core::Verdict verdict);

std::string answer_on(const core::Ledger& ledger);
std::string answer_on(const core::DeviceRun& run);
std::string answer_on(const core::WatchedGpu& gpu);

}  // namespace truepeak::report
