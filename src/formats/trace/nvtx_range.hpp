#pragma once

#include <string_view>

#include "core/evidence/trace.hpp"
#include "formats/trace/trace_builder.hpp"

namespace truepeak::formats::trace {

// An annotation, or an operation if PyTorch's emit_nvtx wrote the text: "aten::mm, seq = 3, op_id = 5, sizes = [[8, 4],
// [4, 2]]". It has no times and no thread yet.
core::HostEvent nvtx_range(std::string_view text, TraceBuilder& trace);

}  // namespace truepeak::formats::trace
