#pragma once

#include "core/evidence/trace.hpp"
#include "formats/trace/mended_json.hpp"

namespace truepeak::formats::trace {

// Streams the JSON that PyTorch's profiler exports. Throws core::BadInput, whose message calls the file "it".
core::Trace read_pytorch_json(const NextBlock& next_block);

}  // namespace truepeak::formats::trace
