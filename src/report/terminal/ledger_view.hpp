#pragma once

#include <span>
#include <string>

#include "core/records/result.hpp"
#include "report/layout/text.hpp"

namespace truepeak::report {

// "SUBJECT: VERDICT.", and then the sentences of an answer.
std::string opening_lines(std::string_view subject, std::string_view word, core::Verdict verdict,
                          std::string_view answer, const Style& style);

// `start` names the figure that the first step starts from. Empty without a step.
std::string step_lines(std::span<const core::Step> steps, std::string_view start, core::Scale scale);

// The advice that is not in `said`, and the candidates, after an empty line.
std::string advice_lines(const core::Ledger& ledger, std::string_view said = {});

// One measured result in full: its figures, its steps, and the advice that is not in `said`.
std::string render_ledger(const core::Result& result, const core::Device& device, std::string_view said,
                          const Style& style);

}  // namespace truepeak::report
