#pragma once

// The parts that `watch` adds to a run's document.

#include "core/records/watched.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {

Json watched_json(const core::WatchedGpu& gpu);
void take_watched(const Json& result, core::WatchedGpu& gpu);

// The command, its multiplies and the straggler.
void put_watch(Json& document, const core::WatchRun& run);
void take_watch(const Json& document, core::WatchRun& run);

}  // namespace truepeak::formats
