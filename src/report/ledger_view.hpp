#pragma once

#include <string>

#include "core/result.hpp"
#include "report/text.hpp"

namespace truepeak::report {

// One measured result in full: its figures, its ledger, the candidates and the advice.
std::string render_ledger(const core::Result& result, const Style& style);

}  // namespace truepeak::report
