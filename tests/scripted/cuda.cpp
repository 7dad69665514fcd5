// The driver API. The definitions must match cuda.h, which checks our use of it.

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include <cstdio>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "scripted/machine.hpp"

using scripted::gpu;
using scripted::machine;

struct CUfunc_st {
  std::string name;
};
struct CUgraph_st {
  std::vector<std::function<void()>> work;
};

namespace {

// From this size on, a buffer is only a pattern.
constexpr std::size_t large_bytes = std::size_t{16} << 20U;

const nlohmann::json& script_of(CUdevice device) { return machine().gpus.at(static_cast<std::size_t>(device)).script; }

std::size_t gibibytes(const nlohmann::json& number) {
  return static_cast<std::size_t>(number.get<double>() * (1U << 30U));
}

std::size_t free_bytes() {
  std::size_t free = gibibytes(gpu().script.value("free_gib", gpu().script.at("memory_gib")));
  for (const auto& [address, bytes] : gpu().allocations) free -= bytes;
  return free;
}

// Pages that nothing touches take no memory.
#ifdef _WIN32
void* reserve(std::size_t bytes) { return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
void release(void* memory, std::size_t /*bytes*/) { VirtualFree(memory, 0, MEM_RELEASE); }
#else
void* reserve(std::size_t bytes) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}
void release(void* memory, std::size_t bytes) { munmap(memory, bytes); }
#endif

std::set<const void*> pinned_buffers;

CUresult transfer(const std::string& name, void* to, const void* from, std::size_t bytes, double bytes_per_second) {
  if (bytes < large_bytes) {
    std::memcpy(to, from, bytes);
    if (!pinned_buffers.contains(to) && !pinned_buffers.contains(from)) return gpu().error;
  }
  if (gpu().begin(name) == scripted::Fault::none) {
    gpu().contents[std::bit_cast<scripted::Address>(to)] = gpu().contents[std::bit_cast<scripted::Address>(from)];
  }
  gpu().move(name, static_cast<double>(bytes), bytes_per_second);
  return gpu().error;
}

// All GPUs share one way to the host.
double link_rate(const void* host, std::size_t bytes) {
  if (bytes >= large_bytes) gpu().link_awake = true;
  gpu().busy = true;
  return signalling_rate(gpu().link()).value() * (pinned_buffers.contains(host) ? 0.83 : 0.15) /
         static_cast<double>(scripted::count_gpus(&scripted::Gpu::busy));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
CUresult cuDriverGetVersion(int* version) {
  *version = machine().script.value("driver_version", 13000);
  return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_LAUNCH_FAILED   ? "CUDA_ERROR_LAUNCH_FAILED"
          : error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
                                              : nullptr;
  return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "scripted error";
  return CUDA_SUCCESS;
}
CUresult cuInit(unsigned) {
  return machine().script.value("init_error", machine().visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS);
}
CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(machine().visible.size());
  return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = machine().visible.at(static_cast<std::size_t>(ordinal));
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  std::snprintf(name, static_cast<std::size_t>(length), "%s", script_of(device).at("name").get<std::string>().c_str());
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  std::memset(uuid->bytes, 0xA0 + device, sizeof uuid->bytes);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  std::snprintf(text, static_cast<std::size_t>(length), "0000:A%d:00.0", device);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const nlohmann::json& script = script_of(device);
  const std::string capability = script.at("capability");
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, std::stoi(capability)},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, capability.back() - '0'},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, script.at("sms").get<int>()},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, script.at("l2_mib").get<int>() << 20U},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, script.value("nominal_mhz", script.at("clock_mhz")).get<int>() * 1000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
       script.value("claimed_memory_mhz", script.at("memory_clock_mhz")).get<int>() * 1000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, script.at("bus_bits").get<int>()},
      {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, script.contains("watchdog_seconds") ? 1 : 0},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, script.value("compute_mode", 0)},
      {CU_DEVICE_ATTRIBUTE_MPS_ENABLED, script.value("mps", 0)},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, script.value("integrated", 0)},
      {CU_DEVICE_ATTRIBUTE_ECC_ENABLED, script.value("ecc", 0)}};
  *value = values.at(attribute);
  return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  *bytes = gibibytes(script_of(device).at("memory_gib"));
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  scripted::Gpu& chosen = machine().gpus.at(static_cast<std::size_t>(device));
  if (!chosen.script.contains("context_error")) ++chosen.context_holders;
  if (chosen.script.value("context_forbidden", false)) std::abort();
  *context = reinterpret_cast<CUcontext>(&chosen);
  return chosen.script.value("context_error", CUDA_SUCCESS);
}
CUresult cuCtxSetCurrent(CUcontext context) {
  machine().current = reinterpret_cast<scripted::Gpu*>(context);
  return CUDA_SUCCESS;
}
CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = free_bytes();
  *total = gibibytes(gpu().script.at("memory_gib"));
  return CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  if (bytes > free_bytes() || bytes > gibibytes(gpu().script.value("largest_allocation_gib", nlohmann::json(1024)))) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  *address = std::bit_cast<CUdeviceptr>(reserve(bytes));
  gpu().allocations[*address] = bytes;
  return gpu().error;
}
CUresult cuMemFree(CUdeviceptr address) {
  release(scripted::at<void>(address), gpu().allocations.extract(address).mapped());
  return gpu().error;
}
CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
  *memory = reserve(bytes);
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  pinned_buffers.insert(*memory);
  return gpu().error;
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned) {
  *address = std::bit_cast<CUdeviceptr>(memory);
  return CUDA_SUCCESS;
}
CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t bytes, CUstream) {
  gpu().contents.erase(address);
  if (bytes < large_bytes) std::memset(scripted::at<void>(address), value, bytes);
  return gpu().error;
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream) {
  return transfer("h2d", scripted::at<void>(to), from, bytes, link_rate(from, bytes));
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream) {
  return transfer("d2h", to, scripted::at<void>(from), bytes, link_rate(to, bytes));
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream) {
  return transfer("d2d", scripted::at<void>(to), scripted::at<void>(from), bytes,
                  0.91 * gpu().pins() * gpu().time_share() / 2);
}
CUresult cuModuleLoadData(CUmodule* loaded, const void*) {
  const CUresult status = gpu().script.value("module_error", gpu().error);
  *loaded = status == CUDA_SUCCESS ? reinterpret_cast<CUmodule>(&gpu()) : nullptr;
  return status;
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  static std::map<std::string, CUfunc_st> functions;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  *function = &functions.try_emplace(name, CUfunc_st{name}).first->second;
  return scripted::has_kernel(name) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int threads, std::size_t) {
  *blocks = std::min(32, 64 / ((threads + 31) / 32));
  return CUDA_SUCCESS;
}
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void** arguments, void**) {
  if (gpu().error != CUDA_SUCCESS) return gpu().error;
  if (const auto* load = gpu().load()) gpu().idle(load->value("turn_seconds", 0.0023));
  scripted::run_kernel(function->name, blocks, arguments[0]);
  return CUDA_SUCCESS;  // a kernel's own failure shows only later
}
CUresult cuStreamCreate(CUstream* stream, unsigned) {
  *stream = reinterpret_cast<CUstream>(&gpu());
  return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream) { return gpu().wait_until(gpu().now); }
CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode) {
  gpu().recording.emplace();
  return gpu().error;
}
CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  static std::deque<CUgraph_st> graphs;
  *graph = &graphs.emplace_back(CUgraph_st{std::exchange(gpu().recording, {}).value()});
  return gpu().error;
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* runnable, CUgraph graph, unsigned long long) {
  *runnable = reinterpret_cast<CUgraphExec>(graph);
  return gpu().error;
}
CUresult cuGraphLaunch(CUgraphExec runnable, CUstream) {
  for (const auto& work : reinterpret_cast<CUgraph>(runnable)->work) work();
  return gpu().error;
}
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode*, std::size_t* count) {
  *count = graph->work.size();
  return gpu().error;
}
CUresult cuGraphDestroy(CUgraph) { return CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec) { return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent* event, unsigned) {
  static std::deque<CUevent_st> events;
  *event = &events.emplace_back();
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream) {
  event->moment = gpu().now;
  return gpu().error;
}
CUresult cuEventSynchronize(CUevent event) { return gpu().wait_until(event->moment); }
CUresult cuStreamQuery(CUstream) {
  return gpu().script.value("never_yields", false) ? CUDA_ERROR_NOT_READY : gpu().error;
}
CUresult cuCtxSetLimit(CUlimit, std::size_t) { return CUDA_SUCCESS; }
CUresult cuCtxResetPersistingL2Cache() { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  scripted::Gpu& released = machine().gpus.at(static_cast<std::size_t>(device));
  if (--released.context_holders == 0) released.computing = released.busy = false;
  return CUDA_SUCCESS;
}
CUresult cuMemFreeHost(void*) { return CUDA_SUCCESS; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
