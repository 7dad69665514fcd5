#pragma once

// The parts that `watch` adds to a run's document.

#include "core/records/run.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {

Json watched_json(const core::WatchedGpu& gpu);
core::WatchedGpu read_watched(const Json& result);

// The command, its multiplies and the straggler.
void put_watch(Json& document, const core::Run& run);
void take_watch(const Json& document, core::Run& run);

}  // namespace truepeak::formats
