#pragma once

#include "core/records/result.hpp"
#include "formats/json/codec.hpp"

namespace truepeak::formats {

Json result_json(const core::Result& result);

// The evidence, not the ledger. A benchmark or a metric of a later version keeps its figures, with a ledger that says
// why there is no verdict; with a unit or a status of a later version it is unavailable.
core::Result read_result(const Json& json);

}  // namespace truepeak::formats
