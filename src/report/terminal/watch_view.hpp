#pragma once

#include "core/records/watched.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

std::string render_watch(const core::WatchRun& run, const Style& style);

}  // namespace truepeak::report
