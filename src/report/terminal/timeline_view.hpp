#pragma once

// The tables of `watch`.

#include <string>

#include "core/records/watched.hpp"

namespace truepeak::report {

// The working part in up to `rows` rows, between one for the time before and one for the time after.
std::string timeline_table(const core::WatchedGpu& gpu, std::size_t rows);

// One row for each GPU.
std::string gpus_table(const core::WatchRun& run);

}  // namespace truepeak::report
