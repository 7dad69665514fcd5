#pragma once

// What a profiler recorded of one process. A trace can hold tens of millions of events, so each is small, and what they
// share is stored once. Times are nanoseconds on the trace's own clock. No list is sorted.

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"
#include "core/evidence/recorded.hpp"

namespace truepeak::core {

using Nanoseconds = std::int64_t;
using TextId = std::uint32_t;  // an index into Trace::texts; 0 is the empty text

// One argument of an operation, as PyTorch records it with `record_shapes=True`.
struct TracedArgument {
  std::string type;                              // "float", "c10::BFloat16", "Scalar", "TensorList"; empty for None
  std::vector<std::int64_t> sizes;               // of a tensor
  std::vector<std::int64_t> strides;             // empty in older traces
  std::vector<std::vector<std::int64_t>> parts;  // the sizes of each tensor in a list
  std::string value;                             // of a scalar or a list of them: "True", "[2, 2]"; often empty
};

using TracedArguments = std::vector<TracedArgument>;

enum class HostEventKind : std::uint8_t {
  operation,   // "aten::mm"
  annotation,  // a range that the program or PyTorch named: "ProfilerStep#3", or an NVTX range
  python,      // "train.py(12): forward" or "nn.Module: Linear_3"
  cuda_call,   // of the runtime or the driver, without a version: "cudaLaunchKernel"
  overhead,    // the profiler's note of its own work, or of a wait
};

struct HostEvent {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  TextId name = 0;
  std::uint32_t thread = 0;     // numbered in the order met
  std::uint32_t arguments = 0;  // an index into Trace::arguments; 0 if none were recorded
  TextId stack = 0;             // in older traces: "file(line): function" for each frame, innermost first, between ";"
  std::uint32_t id = 0;         // a CUDA call's correlation id, or else the external id; 0 if it has none
  std::int32_t sequence = -1;   // autograd's number, which joins a backward operation to its forward one
  HostEventKind kind = HostEventKind::operation;
};

enum class GpuEventKind : std::uint8_t { kernel, memset, copy_on_device, copy_to_device, copy_to_host, copy_to_peer };

struct GpuEvent {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  std::uint64_t bytes = 0;  // of a copy or a memset
  TextId name = 0;          // a kernel's is demangled, and in full
  std::uint32_t stream = 0;
  std::uint32_t correlation = 0;  // the id of the CUDA call that launched it
  std::uint32_t external_id = 0;  // the id of the operation that launched it; older traces repeat the correlation here
  std::uint32_t launch_number = 0;  // the driver's count of kernels; only truepeak's own recorder gives it
  std::array<std::uint32_t, 3> grid{};
  GpuEventKind kind = GpuEventKind::kernel;
  bool pageable = false;  // the host's side of a copy
  bool in_graph = false;  // where the trace says so itself, and not only by the launch

  [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{grid[0]} * grid[1] * grid[2]; }
};

// Unless told otherwise, Nsight Systems records each launch of a CUDA graph as a whole. That is one kernel of this
// name.
constexpr std::string_view whole_graph_name = "CUDA graph";

struct TracedGpu {
  std::optional<std::string> name;
  std::optional<int> sms;
  std::optional<std::string> capability;  // "9.0"
  std::optional<std::uint64_t> memory_bytes;
  std::deque<GpuEvent> events;  // never empty
  std::optional<Recorded> recorded;
};

// truepeak's own recorder writes PyTorch's format, with kernels and launches only.
enum class TraceFormat { pytorch, nsight_systems, truepeak };

constexpr auto ids_of(TraceFormat /*tag*/) {
  return std::to_array<std::string_view>({"pytorch", "nsight-systems", "truepeak"});
}

struct Trace {
  std::string file;  // without its folder
  TraceFormat format = TraceFormat::pytorch;
  std::optional<int> rank;
  std::optional<int> world_size;
  std::vector<std::string> texts{""};
  std::vector<TracedArguments> arguments{{}};
  std::deque<HostEvent> host;
  std::map<int, TracedGpu> gpus;  // by the device's number; only those that did work
};

}  // namespace truepeak::core
