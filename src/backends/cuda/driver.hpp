#pragma once

#include <cuda.h>

#include <string>

#include "backends/cuda/import.hpp"
#include "core/catalog/device.hpp"

namespace truepeak::cuda {

// Throws CannotRun when memory is short, and DeviceFault otherwise.
[[noreturn]] void raise(Failure<CUresult> failure);

// What every driver since CUDA 6 has.
struct DeviceQueries {
  platform::SharedLibrary library;
  int version;  // the newest CUDA that it supports, as in 13000

  TRUEPEAK_IMPORT(cuGetErrorName);
  TRUEPEAK_IMPORT(cuGetErrorString);
  TRUEPEAK_IMPORT(cuInit);
  TRUEPEAK_IMPORT(cuDeviceGetCount);
  TRUEPEAK_IMPORT(cuDeviceGet);
  TRUEPEAK_IMPORT(cuDeviceGetName);
  TRUEPEAK_IMPORT(cuDeviceGetPCIBusId);
  TRUEPEAK_IMPORT(cuDeviceGetAttribute);
  TRUEPEAK_IMPORT(cuDeviceTotalMem);
};

struct Driver : DeviceQueries {
  TRUEPEAK_IMPORT(cuDeviceGetUuid_v2);
  TRUEPEAK_IMPORT(cuDevicePrimaryCtxRetain);
  TRUEPEAK_IMPORT(cuDevicePrimaryCtxRelease);
  TRUEPEAK_IMPORT(cuCtxGetCurrent);
  TRUEPEAK_IMPORT(cuCtxSetCurrent);
  TRUEPEAK_IMPORT(cuCtxEnablePeerAccess);
  TRUEPEAK_IMPORT(cuCtxDisablePeerAccess);
  TRUEPEAK_IMPORT(cuCtxSetLimit);
  TRUEPEAK_IMPORT(cuCtxResetPersistingL2Cache);
  TRUEPEAK_IMPORT(cuMemGetInfo);
  TRUEPEAK_IMPORT(cuMemAlloc);
  TRUEPEAK_IMPORT(cuMemFree);
  TRUEPEAK_IMPORT(cuMemHostAlloc);
  TRUEPEAK_IMPORT(cuMemHostGetDevicePointer);
  TRUEPEAK_IMPORT(cuMemFreeHost);
  TRUEPEAK_IMPORT(cuMemsetD8Async);
  TRUEPEAK_IMPORT(cuMemcpyHtoDAsync);
  TRUEPEAK_IMPORT(cuMemcpyDtoHAsync);
  TRUEPEAK_IMPORT(cuMemcpyDtoDAsync);
  TRUEPEAK_IMPORT(cuMemcpyPeerAsync);
  TRUEPEAK_IMPORT(cuModuleLoadData);
  TRUEPEAK_IMPORT(cuModuleUnload);
  TRUEPEAK_IMPORT(cuModuleGetFunction);
  TRUEPEAK_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  TRUEPEAK_IMPORT(cuLaunchKernel);
  TRUEPEAK_IMPORT(cuStreamCreate);
  TRUEPEAK_IMPORT(cuStreamDestroy);
  TRUEPEAK_IMPORT(cuStreamQuery);
  TRUEPEAK_IMPORT(cuStreamSynchronize);
  TRUEPEAK_IMPORT(cuStreamBeginCapture);
  TRUEPEAK_IMPORT(cuStreamEndCapture);
  TRUEPEAK_IMPORT(cuGraphInstantiateWithFlags);
  TRUEPEAK_IMPORT(cuGraphLaunch);
  TRUEPEAK_IMPORT(cuGraphGetNodes);
  TRUEPEAK_IMPORT(cuGraphDestroy);
  TRUEPEAK_IMPORT(cuGraphExecDestroy);
  TRUEPEAK_IMPORT(cuEventCreate);
  TRUEPEAK_IMPORT(cuEventDestroy);
  TRUEPEAK_IMPORT(cuEventRecord);
  TRUEPEAK_IMPORT(cuEventSynchronize);
  // The headers map this name to a second version, which came only with CUDA 12.8.
  Import<CUresult(float*, CUevent, CUevent)> milliseconds_between = {library, "cuEventElapsedTime"};
};

// These load the driver on first use. They throw NoGpu without one, and DeviceUnusable if it is too old for them.
const DeviceQueries& device_queries();
const Driver& driver();

std::string describe(CUresult status);
std::string cuda_version_text(int version);

CUdevice handle_of(int ordinal);
int attribute_of(int ordinal, CUdevice_attribute attribute);
// How many blocks of so many threads an SM holds at once; 0 if it cannot hold one.
int blocks_on_an_sm(CUfunction kernel, int threads);

// CUDA 13 has dropped the GPUs before Turing.
bool needs_cuda_12(const core::Device& device);

using Stream = Owned<CUstream, &Driver::cuStreamDestroy, driver>;
using Event = Owned<CUevent, &Driver::cuEventDestroy, driver>;
using Module = Owned<CUmodule, &Driver::cuModuleUnload, driver>;
using DeviceMemory = Owned<CUdeviceptr, &Driver::cuMemFree, driver>;
using PinnedMemory = Owned<void*, &Driver::cuMemFreeHost, driver>;

PinnedMemory allocate_pinned(std::size_t bytes);

}  // namespace truepeak::cuda
