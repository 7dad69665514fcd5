#pragma once

#include <string>

#include "core/records/result.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

// The id, with the parameters that set a result apart.
std::string title_of(const std::string& id, const core::Params& params);

// "-24.6%", or "x12" for a large gain.
std::string change_text(const core::Step& step);

// The figures of a measured result, and what else is known of its work.
Facts facts_of(const core::Result& result, const core::Device& device);

// `start` names the figure that the first step starts from. There must be a step.
std::string step_lines(std::span<const core::Step> steps, std::string_view start, core::Scale scale);

std::string candidate_lines(const core::Ledger& ledger);

// One measured result in full: its figures, its ledger, the candidates and the advice.
std::string render_ledger(const core::Result& result, const core::Device& device, const Style& style);

}  // namespace truepeak::report
