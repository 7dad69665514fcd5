#pragma once

// What every format says of a device's results. The text is raw: names may hold anything.

#include <string>
#include <vector>

#include "core/records/any_run.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

bool has_several_gpus(const core::AnyRun& run);
std::string device_title(const core::Device& device, bool one_of_several);

std::ptrdiff_t count_measured(const core::DeviceRun& run);
bool has_failures(const core::DeviceRun& run);

// "28 results measured and verified in 17 s; 1 failed."
std::string tally_of(const core::DeviceRun& run);

// Lowest for the gravest verdict, and in it for the largest gap.
std::pair<core::Verdict, double> gravity_of(const core::Result& result);
// The gravest result that has steps, if any.
const core::Result* most_telling(const core::DeviceRun& run);
// The words that introduce it, such as "Largest gap".
std::string_view why_it_tells(const core::DeviceRun& run, const core::Result& telling);

// The results that are not healthy, gravest first.
std::vector<const core::Result*> troubled_results(const core::DeviceRun& run);
// One of those for each different trouble and three at most, since most troubles touch many results alike.
std::vector<const core::Result*> distinct_troubles(const std::vector<const core::Result*>& troubled);

// A benchmark's id, and why it has no result.
using Reasons = Facts;

// A sentence "<label> <ids>: <reason>." for each reason, in the order of first mention.
std::vector<std::string> sentences_by_reason(std::string_view label, const Reasons& reasons);

// Sentences on what did not run or could not be judged.
std::vector<std::string> gaps_of(const core::DeviceRun& run, bool in_full);
// A sentence with the command that would settle an `unknown` device; empty if there is none.
std::string how_to_decide(const core::DeviceRun& run);

std::vector<std::string> warnings_and_notes(const core::DeviceUse& run);
std::vector<std::string> notes_on(const core::AnyRun& run);

// The result that runs against the figure on the board's box; null if it was not measured.
const core::Result* headline_result(const core::DeviceRun& run);

// Sets that figure beside what was reached.
std::string headline_sentence(const core::Result& headline, const core::Device& device);

}  // namespace truepeak::report
