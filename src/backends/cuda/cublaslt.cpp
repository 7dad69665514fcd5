#include "backends/cuda/cublaslt.hpp"

#include <fmt/core.h>

namespace truepeak::cuda {

std::string lt_version_of(const platform::SharedLibrary& library) {
  const std::size_t version = measure::required<decltype(::cublasLtGetVersion)>(library, "cublasLtGetVersion")();
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

void raise(Failure<cublasStatus_t> failure) {
  auto* name_of = cublaslt().library.find<decltype(::cublasLtGetStatusName)>("cublasLtGetStatusName");
  const std::string message = fmt::format(
      "{}: {}", failure.function, name_of != nullptr ? name_of(failure.status) : std::to_string(failure.status));
  if (failure.status == CUBLAS_STATUS_EXECUTION_FAILED || failure.status == CUBLAS_STATUS_INTERNAL_ERROR) {
    throw measure::DeviceFault(message);
  }
  throw measure::CannotRun(message);
}

}  // namespace truepeak::cuda
