#pragma once

#include <string>

#include "core/records/run.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

// A row for each limit, with our own kernel and the vendor's library side by side.
std::string render_table(const core::DeviceRun& run, const Style& style);

// The step that costs most, if any costs 1%. `below_the_roof` leaves out the steps down to the memory's roof.
const core::Step* largest_loss(const core::Ledger& ledger, bool below_the_roof = false);

// That step in a word and a number.
std::string loss_text(const core::Result& result);

// The same in a column, with a mark if the result is not healthy.
std::string loss_cell(const core::Result& result, const Style& style);

}  // namespace truepeak::report
