#pragma once

// What the names of events tell, in either profiler's trace.

#include <string_view>

namespace truepeak::formats::trace {

// "cudaLaunchKernel" for "cudaLaunchKernel_ptsz_v7000".
std::string_view without_version(std::string_view call);

// Whether PyTorch's event of this name is a range of record_function, and no operator. Where in doubt, it is not.
bool names_a_range(std::string_view name);

}  // namespace truepeak::formats::trace
