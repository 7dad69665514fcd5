#pragma once

#include <library_types.h>

#include <string>
#include <string_view>
#include <vector>

#include "backends/cuda/import.hpp"

namespace truepeak::cuda {

// By its file's name without "lib" and the version, as in "cufft". It comes from the first installation that has it,
// with all that it needs, in a version that the driver and the GPUs can run. TRUEPEAK_ and that name in capitals
// replaces the search. Throws CannotRun, with the command that installs it.
platform::SharedLibrary open_toolkit_library(std::string_view stem);

// Clears the variables that would change cuBLAS's arithmetic, once, and says so. It comes before loading cuBLAS.
const std::vector<std::string>& cleared_overrides();

// What the interfaces of cuFFT, cuSPARSE, cuSOLVER and NPP have in common. We declare the few functions that we call,
// since their headers come only with a gigabyte of libraries.
enum class LibraryStatus : int {};

// Throws DeviceFault if the GPU failed, and CannotRun otherwise.
[[noreturn]] void raise(Failure<LibraryStatus> failure);

template <typename... Parameters>
using Call = Import<LibraryStatus(Parameters...)>;

// By the library's `...GetProperty`.
std::string version_by(const platform::SharedLibrary& library, const char* get_property);

template <typename Real>
constexpr cudaDataType library_type = sizeof(Real) == 8 ? CUDA_R_64F : CUDA_R_32F;

}  // namespace truepeak::cuda
