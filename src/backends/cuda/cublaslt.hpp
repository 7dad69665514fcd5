#pragma once

#include <cublasLt.h>

#include <string>
#include <vector>

#include "backends/cuda/toolkit_library.hpp"

namespace truepeak::cuda {

// Throws DeviceFault if the GPU failed, and CannotRun otherwise.
[[noreturn]] void raise(Failure<cublasStatus_t> failure);

std::string lt_version_of(const platform::SharedLibrary& library);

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

template <typename Handle, auto Release>
using LtOwned = Owned<Handle, Release, cublaslt>;

using LtLayout = LtOwned<cublasLtMatrixLayout_t, &CublasLt::cublasLtMatrixLayoutDestroy>;
using LtHandle = LtOwned<cublasLtHandle_t, &CublasLt::cublasLtDestroy>;

}  // namespace truepeak::cuda
