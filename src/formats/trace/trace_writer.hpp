#pragma once

#include <string>
#include <string_view>

#include "core/evidence/trace.hpp"

namespace truepeak::formats {

// What `profile -- COMMAND` recorded of one process, in the format of PyTorch's profiler, which Perfetto draws.
// `from_pytorch` is the text that the trace was read from, if there is one.
std::string recorded_trace_json(const core::Trace& trace, std::string_view from_pytorch);

}  // namespace truepeak::formats
