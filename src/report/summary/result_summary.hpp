#pragma once

// What every format says of one result.

#include <span>
#include <string>

#include "core/records/result.hpp"
#include "report/layout/table.hpp"

namespace truepeak::report {

// The id, with the parameters that set a result apart.
std::string title_of(const std::string& id, const core::Params& params);

// "-24.6%", or "x12" for a large gain.
std::string change_text(const core::Step& step);

// The figures of a measured result, and what else is known of its work.
Facts facts_of(const core::Result& result, const core::Device& device);

// The step that costs most, if any costs 1%. `below_the_roof` leaves out the steps down to the memory's roof.
const core::Step* largest_loss(const core::Ledger& ledger, bool below_the_roof = false);

// That step in a word and a number.
std::string loss_text(const core::Result& result);

// With an exclamation mark if the result is not healthy.
Cell loss_cell(const core::Result& result, const std::string& loss);

// Its roof, or else its peak.
std::optional<double> limit_of(const core::Result& result);
// The id, and what sets the result apart from others of that id.
std::string short_title(const core::Result& result);

core::Verdict verdict_on(const core::Result& result);
// Of a measured result.
double main_value(const core::Result& result);

std::string candidate_sentence(const core::Candidate& candidate);

// A row for each measured multiply. `loss_cell` adds its verdict to its main loss.
Table shapes_table(std::span<const core::Result* const> results,
                   Cell (*loss_cell)(const core::Result&, const std::string&));

// What the columns of the table of these shapes mean.
std::string shapes_key(std::span<const core::Result* const> results);

// "16 x 128x128x64".
std::string shape_text(core::Shape shape, std::uint64_t batch);

// The tiles and waves of the kernel that ran, and of a better one; nothing for other results.
Facts kernel_facts(const core::Result& result, int sms);

}  // namespace truepeak::report
