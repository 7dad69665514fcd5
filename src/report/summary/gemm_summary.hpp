#pragma once

#include <span>

#include "core/records/run.hpp"
#include "report/layout/table.hpp"

namespace truepeak::report {

// A row for each measured multiply. `loss_cell` adds its verdict to its main loss.
Table shapes_table(std::span<const core::Result* const> results,
                   Cell (*loss_cell)(const core::Result&, const std::string&));

inline constexpr const char* shapes_key =
    "Tuned is the gain from the library's fastest kernel over its default one, or ? if the others were not timed.";

// "16 x 128x128x64".
std::string shape_text(core::Shape shape, std::uint64_t batch);

// The tiles and waves of the kernel that ran, and of a better one; nothing for other results.
Facts kernel_facts(const core::Result& result, int sms);

}  // namespace truepeak::report
