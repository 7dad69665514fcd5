#pragma once

#include <string>

#include "core/run.hpp"
#include "report/text.hpp"

namespace truepeak::report {

// A row for each limit, with our own kernel and the vendor's library side by side.
std::string render_table(const core::DeviceRun& run, const Style& style);

// The step that costs most, if any costs 1%.
const core::Step* largest_loss(const core::Ledger& ledger);

}  // namespace truepeak::report
