// The part of the driver API that only the Python package's timer uses.

#include <algorithm>

#include "scripted/machine.hpp"

// The package calls the first version, which old drivers have too.
#undef cuEventElapsedTime

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
CUresult cuCtxGetDevice(CUdevice* device) {
  const auto& gpus = scripted::machine().gpus;
  const auto is_current = [](const scripted::Gpu& each) { return &each == &scripted::gpu(); };
  *device = static_cast<CUdevice>(std::ranges::find_if(gpus, is_current) - gpus.begin());
  return CUDA_SUCCESS;
}
CUresult cuCtxSynchronize() { return scripted::gpu().wait_until(scripted::gpu().now); }
// The host is always ahead here, until it waits.
CUresult cuEventQuery(CUevent) { return scripted::gpu().busy ? CUDA_ERROR_NOT_READY : scripted::gpu().error; }
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  *milliseconds = static_cast<float>((stop->moment - start->moment) * 1e3);
  return scripted::gpu().error;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
