#pragma once

#include "core/records/run.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

std::string render_watch(const core::Run& run, const Style& style);

}  // namespace truepeak::report
