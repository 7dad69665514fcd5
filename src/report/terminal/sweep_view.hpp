#pragma once

#include <string>

#include "core/records/sweep.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

// One device's sweep: the chart, the cliffs, and the points that have no figure. It has a result.
std::string render_sweep(const core::DeviceRun& run, const core::Sweep& sweep, std::string_view device_title,
                         const Style& style);

}  // namespace truepeak::report
