#pragma once

#include <cublasLt.h>
#include <fmt/core.h>

#include <string>
#include <vector>

#include "backends/cuda/toolkit_library.hpp"

namespace truepeak::cuda {

inline std::string lt_version_of(const platform::SharedLibrary& library) {
  const std::size_t version = measure::required<decltype(::cublasLtGetVersion)>(library, "cublasLtGetVersion")();
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

struct CublasLt {
  std::vector<std::string> notes = cleared_overrides();
  platform::SharedLibrary library = open_toolkit_library("cublasLt");
  std::string version = lt_version_of(library);

  TRUEPEAK_IMPORT(cublasLtCreate);
  TRUEPEAK_IMPORT(cublasLtDestroy);
  TRUEPEAK_IMPORT(cublasLtMatmulDescCreate);
  TRUEPEAK_IMPORT(cublasLtMatmulDescDestroy);
  TRUEPEAK_IMPORT(cublasLtMatmulDescSetAttribute);
  TRUEPEAK_IMPORT(cublasLtMatrixLayoutCreate);
  TRUEPEAK_IMPORT(cublasLtMatrixLayoutDestroy);
  TRUEPEAK_IMPORT(cublasLtMatmulPreferenceCreate);
  TRUEPEAK_IMPORT(cublasLtMatmulPreferenceDestroy);
  TRUEPEAK_IMPORT(cublasLtMatmulPreferenceSetAttribute);
  TRUEPEAK_IMPORT(cublasLtMatmulAlgoGetHeuristic);
  TRUEPEAK_IMPORT(cublasLtMatmulAlgoCapGetAttribute);
  TRUEPEAK_IMPORT(cublasLtMatmulAlgoConfigGetAttribute);
  TRUEPEAK_IMPORT(cublasLtMatrixLayoutSetAttribute);
  TRUEPEAK_IMPORT(cublasLtMatmul);
};

// Loads the library on first use. Throws CannotRun, with the command that installs it.
inline constexpr auto cublaslt = load_once<CublasLt>;

// Throws DeviceFault if the GPU failed, and CannotRun otherwise.
[[noreturn]] inline void raise(Failure<cublasStatus_t> failure) {
  auto* name_of = cublaslt().library.find<decltype(::cublasLtGetStatusName)>("cublasLtGetStatusName");
  const std::string message = fmt::format(
      "{}: {}", failure.function, name_of != nullptr ? name_of(failure.status) : std::to_string(failure.status));
  if (failure.status == CUBLAS_STATUS_EXECUTION_FAILED || failure.status == CUBLAS_STATUS_INTERNAL_ERROR) {
    throw measure::DeviceFault(message);
  }
  throw measure::CannotRun(message);
}

template <typename Handle, auto Release>
using LtOwned = Owned<Handle, Release, cublaslt>;

using LtLayout = LtOwned<cublasLtMatrixLayout_t, &CublasLt::cublasLtMatrixLayoutDestroy>;
using LtHandle = LtOwned<cublasLtHandle_t, &CublasLt::cublasLtDestroy>;

}  // namespace truepeak::cuda
