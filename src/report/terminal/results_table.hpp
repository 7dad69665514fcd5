#pragma once

#include <string>

#include "core/records/run.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

// A row for each limit, with our own kernel and the vendor's library side by side.
std::string render_table(const core::DeviceRun& run, const Style& style);

}  // namespace truepeak::report
