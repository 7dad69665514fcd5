#pragma once

// The ledgers of all that ran on one device, and the verdict on the device as a whole.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/records/run.hpp"
#include "core/records/watched.hpp"

namespace truepeak::core {

// Sets the result's peak and ledger from its raw evidence.
void explain(const Device& device, Result& result, bool other_work_seen = false);

// What the hardware's rules make of the device's counters: `healthy` if they show nothing.
Verdict verdict_on_counters(const DeviceUse& run);

// Another process was on the device at some time of its benchmarks.
bool was_shared(const DeviceRun& run);

// Sentences on what the counters show; none for a clean board.
std::vector<std::string> warnings_of(const DeviceUse& run);

// Sets the ledger of each result that has none of another version's, with what the whole run shows of other work.
void explain_results(DeviceRun& run);

// The parts of the device that the run should have tested and did not: "its memory".
std::vector<std::string_view> untested_parts(const DeviceRun& run);

// No second run would settle a sparse result that is `unknown` on a board whose range is an estimate. The same format
// on dense matrices tests the same tensor cores, and speaks for it where it was judged too. Nothing for any other
// result.
std::optional<Metric> stand_in_for(const Device& device, std::optional<Metric> metric, std::optional<Verdict> verdict);

// The result's verdict, unless it has none or another result of the run stands in for it.
std::optional<Verdict> counted_verdict(const DeviceRun& run, const Result& result);

// The gravest verdict among the results and the counters; a failed result counts as suspect. A device is not called
// healthy while a part of it is untested, or a result that has a peak, or all of its arithmetic, could not be judged.
Verdict verdict_of(const DeviceRun& run);
Verdict verdict_of(const WatchedGpu& gpu);

// Marks the devices on which a run that is not complete may have stopped.
void mark_cut_short(std::span<DeviceRun> devices, bool together);

}  // namespace truepeak::core
