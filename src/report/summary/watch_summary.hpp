#pragma once

// What every format says of a watch.

#include "core/records/watched.hpp"
#include "report/layout/table.hpp"

namespace truepeak::report {

bool did_work(const core::WatchedGpu& gpu);
std::string working_time(const core::WatchedGpu& gpu);

// "power-cap".
std::string reason_name(core::Signal reason);
Facts throttling_facts(const core::Diagnosis& diagnosis);

// The name of the figure that the ledger starts from.
std::string_view starting_point(const core::Diagnosis& diagnosis);

bool is_straggler(const core::WatchRun& run, const core::Device& device);
// Of several GPUs: how many worked, and which is the straggler.
std::string watch_overview(const core::WatchRun& run);
// If none worked, why the first busy one is not judged; otherwise empty.
std::string why_unjudged(const core::WatchRun& run);

// Unless `all` are wanted: the straggler, and then one GPU for each other finding, the gravest first.
std::vector<const core::WatchedGpu*> gpus_to_detail(const core::WatchRun& run, bool all);

// The sentence above the table of multiplies.
std::string multiplies_lead(std::span<const core::MultiplyCost> costs);
// Up to `most` rows; none if no multiply loses time.
Table multiplies_table(std::span<const core::MultiplyCost> costs, std::size_t most);

// They end with the command that looks further, if the cause is open on any GPU.
std::vector<std::string> watch_remarks(const core::WatchRun& run);

}  // namespace truepeak::report
