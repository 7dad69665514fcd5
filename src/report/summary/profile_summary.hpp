#pragma once

// What every format says of a profile.

#include <string>
#include <vector>

#include "core/records/profile.hpp"
#include "report/layout/table.hpp"

namespace truepeak::report {

// What a step's ledger starts from, and what it ends in.
inline constexpr const char* at_the_peak = "work at the peak";

// The last line of a ledger.
const char* ledger_end(const core::ProfiledStep& step);

// The one that is shown in full: the one that the others wait for, or else the one with the slowest step.
const core::ProfiledDevice& leading_device(const core::Profile& profile);
// A sentence that names it and says why, for a profile of several.
std::string why_it_leads(const core::Profile& profile);
// As "rank 3" or "GPU 1": what sets one of a profile's devices apart from the others.
std::string label_among(const core::Profile& profile, const core::ProfiledDevice& device);

// "a step takes 71.0 ms, at 20% MFU".
std::string step_clause(const core::ProfiledStep& step);
// "20%", or "0.4%".
std::string share_text(double share);
// "1.92x".
std::string speedup_text(double seconds_before, double seconds_after);
// Whether the profiler's own cost is worth a word.
bool was_slowed(const core::ProfiledStep& step);
// The sentences that follow the answer: what the MFU is of, and the step without the profiler.
std::string terms_of(const core::ProfiledStep& step);
// Which of the trace's steps the ledger explains.
std::string source_sentence(const core::ProfiledStep& step);

// A part of a step, in the unit and with the decimals that suit the whole, so that a column of them adds up.
std::string part_text(double seconds, double whole);
// The same with its sign: "+34.1".
std::string added_text(double seconds, double whole);
std::string_view unit_of_parts(double whole);

// Each fix alone, and then all together.
Table fixes_table(const core::ProfiledStep& step);
// Its advice, its place where the trace gives one, and the range of the step afterwards.
std::string fix_sentences(const core::Fix& fix);
// Its ledger, without the advice that the answer and the fixes already give.
core::Ledger with_further_advice(const core::ProfiledStep& step);
// What the work at the peak is made of.
std::string peak_remark(const core::ProfiledStep& step);

// "aten::mm on 16384x50257x1024".
std::string operation_title(std::string_view name, std::string_view shape);
// Longest first. `in_full` adds the format and the place of each.
Table operations_table(const core::ProfiledStep& step, bool in_full);
inline constexpr const char* attainable_key = "Attainable is the time that this GPU should need for the same work.";

Table boards_table(const core::ProfiledStep& step);
std::vector<std::string> unjudged_sentences(const core::ProfiledStep& step);
// A row for each.
Table devices_table(const core::Profile& profile);

}  // namespace truepeak::report
