#pragma once

// The parts of a run's document, which result_json.cpp, sweep_json.cpp and watch_json.cpp write and read.

#include "core/records/any_run.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {

Json result_json(const core::Result& result);

// The evidence, not the ledger. A benchmark or a metric of a later version keeps its figures, with a ledger that says
// why there is no verdict; with a unit or a status of a later version it is unavailable.
core::Result read_result(const Json& json, const core::Device& device, core::RunKind kind);

Json sweep_json(const core::Sweep& sweep);

// Only the evidence: what was found in it is left to today's rules.
core::Sweep read_sweep(const Json& json);

Json watched_json(const core::WatchedGpu& gpu);
void take_watched(const Json& result, core::WatchedGpu& gpu);

// The command, its multiplies and the straggler.
void put_watch(Json& document, const core::WatchRun& run);
void take_watch(const Json& document, core::WatchRun& run);

// Parameters and details are saved as loose keys. This refuses a result that lacks one which our own benchmarks always
// give, and which the rules and views therefore take for granted. Throws BadInput, which names the field.
void require_usable(const core::Result& result, const core::Device& device, core::RunKind kind);

}  // namespace truepeak::formats
