#pragma once

#include <array>
#include <string>

#include "core/records/run.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

using ShapeRow = std::array<std::string, 7>;

ShapeRow shape_headings(const core::DeviceRun& run);
// Of a measured multiply.
ShapeRow shape_row(const core::Result& result);

// A row for each measured multiply.
std::string render_shapes(const core::DeviceRun& run, const Style& style);

// The tiles and waves of the kernel that ran, and of a better one; nothing for other results.
Facts kernel_facts(const core::Result& result, int sms);

}  // namespace truepeak::report
