#pragma once

// The part of CUPTI, NVIDIA's interface for profilers, that the recorder uses. Its headers are in no small package, and
// each version declares other structs. From CUDA 11 to 13 those have only grown at their ends, so these are their
// beginnings. The tests hold them to the toolkit's headers, where it has them.

#include <cstddef>
#include <cstdint>

namespace truepeak::recorder::cupti {

using Result = int;
constexpr Result success = 0;
constexpr Result has_another_client = 39;

constexpr std::uint32_t version_of_cuda_11 = 13;
constexpr std::uint32_t version_of_cuda_12 = 19;
constexpr std::uint32_t version_of_cuda_14 = 140'000;

enum class Kind : std::uint32_t {
  copy = 1,
  memset = 2,
  driver_call = 4,
  runtime_call = 5,
  kernel = 10,
  peer_copy = 22,
};

constexpr std::uint32_t flush_incomplete_too = 1;
constexpr std::uint8_t pageable_memory = 1;

struct Kernel {
  Kind kind;
  std::uint16_t cache_settings;
  std::uint16_t registers;
  std::uint32_t cache_partitions[2];
  std::uint64_t start, end, completed;
  std::uint32_t device, context, stream;
  std::uint32_t grid[3];
  std::uint32_t block_and_memory[7];
  std::uint32_t correlation;
  std::int64_t launch_number;
  const char* name;
  std::uint64_t queueing_and_launch[4];
  std::uint64_t graph_node;
};

struct Copy {
  Kind kind;
  std::uint8_t direction, from, to, flags;
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream, correlation;
  std::uint64_t runtime_correlation_and_reserved[2];
  std::uint64_t graph_node;
};

struct PeerCopy {
  Kind kind;
  std::uint8_t direction, from, to, flags;
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream;
  std::uint32_t both_ends[4];
  std::uint32_t correlation;
  void* reserved;
  std::uint64_t graph_node;
};

struct Memset {
  Kind kind;
  std::uint32_t value;
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream, correlation;
  std::uint64_t flags_and_reserved[2];
  std::uint64_t graph_node;
};

struct ApiCall {
  Kind kind;
  std::uint32_t function;
  std::uint64_t start, end;
  std::uint32_t process, thread, correlation;
};

enum class Domain : std::uint32_t { driver = 1, runtime = 2, resource = 3 };

// The numbers of the driver's functions, each also in its form for a thread's own stream.
constexpr std::uint32_t kernel_launches[] = {307, 442, 652, 653};
constexpr std::uint32_t graph_launches_and_captures[] = {514, 515, 539, 540};
constexpr std::uint32_t graph_created = 9;  // in the domain of resources

struct CallData {
  std::uint32_t is_returning;
};

using Subscriber = void*;
using Callback = void (*)(void* user_data, Domain, std::uint32_t id, const void* data);
using BufferWanted = void (*)(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records);
using BufferFilled = void (*)(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                              std::size_t filled);

struct Functions {
  Result (*get_version)(std::uint32_t*);
  Result (*get_result_string)(Result, const char**);
  Result (*get_callback_name)(Domain, std::uint32_t, const char**);
  Result (*subscribe)(Subscriber*, Callback, void*);
  Result (*unsubscribe)(Subscriber);
  Result (*enable_callback)(std::uint32_t on, Subscriber, Domain, std::uint32_t id);
  Result (*register_buffers)(BufferWanted, BufferFilled);
  Result (*enable)(Kind);
  Result (*disable)(Kind);
  Result (*flush)(std::uint32_t flags);
  Result (*next_record)(std::uint8_t* buffer, std::size_t filled, const Kind** record);
  Result (*finalize)();
};

}  // namespace truepeak::recorder::cupti
