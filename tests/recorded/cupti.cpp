// Plays CUPTI, and the host and the GPU that it watches. Time passes on a clock of its own, so a busy machine cannot
// disturb a test's figures. As with the real one, being attached slows each launch, and tracing slows it more. Whatever
// would crash or hang a real program ends this one.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "scripted_cupti.hpp"

namespace {

using cupti::Kind;

constexpr std::size_t record_bytes = 216;
constexpr cupti::Result no_more_records = 12;
enum Function : std::uint32_t { launch_call = 1, graph_call, copy_call, synchronize_call };

// In nanoseconds.
constexpr std::uint64_t attached_cost = 800;
constexpr std::uint64_t kernel_tracing_cost = 700;
constexpr std::uint64_t call_tracing_cost = 5000;
constexpr std::uint64_t graph_tracing_cost = 300;
constexpr std::uint64_t latency = 4000;
constexpr std::uint64_t queued_gap = 1000;

[[noreturn]] void crash(const char* why) {
  std::fprintf(stderr, "scripted CUPTI: %s\n", why);
  std::abort();
}

struct World {
  std::recursive_mutex mutex;
  std::uint64_t host = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  std::uint64_t gpu_free = 0;
  std::int64_t launches = 0;
  std::uint32_t correlation = 0;
  std::set<std::string> names;
  std::thread::id caller;
  bool has_graph = false;
  bool has_receive = false;

  bool attached = false;
  bool is_returning_from_a_call = false;
  cupti::Callback callback = nullptr;
  void* callback_data = nullptr;
  std::set<std::pair<cupti::Domain, std::uint32_t>> callbacks;
  std::set<Kind> kinds;
  cupti::BufferWanted wanted = nullptr;
  cupti::BufferFilled filled = nullptr;
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;

  void hand_back() {
    if (buffer != nullptr) filled(nullptr, 0, std::exchange(buffer, nullptr), size, std::exchange(used, 0));
  }

  template <typename Record>
  void write(const Record& record) {
    if (!kinds.contains(record.kind)) return;
    if (used + record_bytes > size) hand_back();
    std::size_t most_records = 0;
    if (buffer == nullptr) wanted(&buffer, &size, &most_records);
    std::memcpy(buffer + used, &record, sizeof record);
    used += record_bytes;
  }

  void tell(cupti::Domain domain, std::uint32_t id) {
    for (const std::uint32_t returning : {0U, 1U}) {
      const cupti::CallData data{returning};
      is_returning_from_a_call = returning != 0;
      if (callbacks.contains({domain, id})) callback(callback_data, domain, id, &data);
    }
    is_returning_from_a_call = false;
  }

  // Returns when the call began.
  std::uint64_t begin_call(double microseconds) {
    ++correlation;
    caller = std::this_thread::get_id();
    host += in_nanoseconds(microseconds) + (attached ? attached_cost : 0) +
            (kinds.contains(Kind::kernel) ? kernel_tracing_cost : 0) +
            (kinds.contains(Kind::runtime_call) ? call_tracing_cost : 0);
    return host - 2000;
  }

  void end_call(Function function, std::uint64_t start) {
    write(cupti::ApiCall{Kind::runtime_call, function, start, host, 1, static_cast<std::uint32_t>(pthread_self()),
                         correlation});
  }

  // Returns when the work starts.
  std::uint64_t run(double microseconds, std::uint64_t gap = queued_gap) {
    const std::uint64_t start = std::max(host + latency, gpu_free + gap);
    gpu_free = start + in_nanoseconds(microseconds);
    return start;
  }

  std::uint64_t run_kernel(const char* name, double microseconds, bool in_graph) {
    const std::uint64_t start =
        run(microseconds, in_graph ? (kinds.contains(Kind::kernel) ? graph_tracing_cost : 0) : queued_gap);
    has_receive = has_receive || std::strstr(name, "SendRecv") != nullptr;
    write(cupti::Kernel{.kind = Kind::kernel,
                        .start = start,
                        .end = gpu_free,
                        .stream = 7,
                        .grid = {132, 1, 1},
                        .correlation = correlation,
                        .launch_number = in_graph ? 1 : ++launches,
                        .name = names.insert(name).first->c_str(),
                        .graph_node = in_graph ? 1U : 0U});
    return start;
  }

  static std::uint64_t in_nanoseconds(double microseconds) { return static_cast<std::uint64_t>(microseconds * 1000); }
};

// Like the real one, it must outlive the program's handlers at exit.
World& world = *new World;

template <typename Change>
cupti::Result attach_and(const Change& change) {
  const std::scoped_lock lock(world.mutex);
  world.attached = true;
  change();
  return cupti::success;
}

}  // namespace

extern "C" {

cupti::Result cuptiGetVersion(std::uint32_t* version) {
  const char* chosen = std::getenv("SCRIPTED_CUPTI_VERSION");
  *version = chosen != nullptr ? static_cast<std::uint32_t>(std::stoul(chosen)) : 130'001;
  return cupti::success;
}

cupti::Result cuptiGetResultString(cupti::Result /*result*/, const char** text) {
  *text = "CUPTI_ERROR_NOT_SUPPORTED";
  return cupti::success;
}

cupti::Result cuptiGetCallbackName(cupti::Domain /*domain*/, std::uint32_t id, const char** name) {
  constexpr const char* names[] = {"", "cudaLaunchKernel_v7000", "cudaGraphLaunch_v10000", "cudaMemcpyAsync_v3020",
                                   "cudaDeviceSynchronize_v3020"};
  *name = names[id];
  return cupti::success;
}

cupti::Result cuptiSubscribe(cupti::Subscriber* subscriber, cupti::Callback callback, void* data) {
  const std::scoped_lock lock(world.mutex);
  if (world.callback != nullptr) return cupti::has_another_client;
  *subscriber = &world;
  return attach_and([&] { std::tie(world.callback, world.callback_data) = {callback, data}; });
}

cupti::Result cuptiUnsubscribe(cupti::Subscriber /*subscriber*/) {
  return attach_and([] {
    world.callback = nullptr;
    world.callbacks.clear();
  });
}

cupti::Result cuptiEnableCallback(std::uint32_t on, cupti::Subscriber /*subscriber*/, cupti::Domain domain,
                                  std::uint32_t id) {
  return attach_and([&] {
    if (world.callback == nullptr) crash("a callback was enabled without a subscription");
    world.callbacks.erase({domain, id});
    if (on != 0) world.callbacks.insert({domain, id});
  });
}

cupti::Result cuptiActivityRegisterCallbacks(cupti::BufferWanted wanted, cupti::BufferFilled filled) {
  return attach_and([&] {
    if (wanted != world.wanted && (world.buffer != nullptr || !world.kinds.empty()))
      crash("a client got the buffers or the records of another");
    std::tie(world.wanted, world.filled) = {wanted, filled};
  });
}

cupti::Result cuptiActivityEnable(Kind kind) {
  constexpr cupti::Result not_supported = 27;
  if (std::getenv("SCRIPTED_CUPTI_REFUSES") != nullptr) return not_supported;
  return attach_and([&] {
    if (world.wanted == nullptr) crash("records were enabled without buffers");
    world.kinds.insert(kind);
  });
}

cupti::Result cuptiActivityDisable(Kind kind) {
  return attach_and([&] {
    if (world.kinds.erase(kind) > 0 && kind == Kind::runtime_call && world.caller != std::this_thread::get_id())
      crash("the records of calls were turned off beside a thread that makes them");
  });
}

cupti::Result cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  return attach_and([] { world.hand_back(); });
}

cupti::Result cuptiActivityGetNextRecord(const std::uint8_t* buffer, std::size_t filled, const Kind** record) {
  const auto* next = *record == nullptr ? buffer : reinterpret_cast<const std::uint8_t*>(*record) + record_bytes;
  if (next >= buffer + filled) return no_more_records;
  *record = reinterpret_cast<const Kind*>(next);
  return cupti::success;
}

cupti::Result cuptiFinalize() {
  const std::scoped_lock lock(world.mutex);
  if (!world.is_returning_from_a_call) crash("it was finalized outside the return from a call");
  if (world.has_graph) crash("it was finalized under a graph");
  if (world.has_receive) crash("it waited for a kernel that waits for another process");
  cuptiUnsubscribe(nullptr);
  world.kinds.clear();
  world.wanted = nullptr;
  world.correlation = 0;
  world.attached = false;
  return cupti::success;
}

// The rest is what the program does. Times are microseconds.

// Gives the call's id, its start and its end, and the kernel's start and end, in nanoseconds.
void scripted_launch(const char* name, double on_the_host, double on_the_gpu, std::uint64_t* times) {
  const std::scoped_lock lock(world.mutex);
  const std::uint64_t start = world.begin_call(on_the_host);
  const std::uint64_t began = world.run_kernel(name, on_the_gpu, false);
  world.end_call(launch_call, start);
  std::ranges::copy(std::array<std::uint64_t, 5>{world.correlation, start, world.host, began, world.gpu_free}, times);
  world.tell(cupti::Domain::driver, cupti::kernel_launches[0]);
}

void scripted_launch_graph(const char* const* names, int count, double each) {
  const std::scoped_lock lock(world.mutex);
  world.has_graph = true;
  const std::uint64_t start = world.begin_call(10);
  for (int i = 0; i < count; ++i) world.run_kernel(names[i], each, true);
  world.end_call(graph_call, start);
  world.tell(cupti::Domain::driver, cupti::graph_launches_and_captures[0]);
}

// From pageable memory.
void scripted_upload(std::uint64_t bytes, double on_the_gpu) {
  const std::scoped_lock lock(world.mutex);
  const std::uint64_t start = world.begin_call(5);
  const std::uint64_t began = world.run(on_the_gpu);
  world.host = world.gpu_free;
  world.write(cupti::Copy{Kind::copy, 1, 1, 3, 0, bytes, began, world.gpu_free, 0, 1, 7, world.correlation});
  world.end_call(copy_call, start);
}

// Gives the call's start and end. Our clock must not run ahead of the machine's, so this sleeps.
void scripted_synchronize(double then_pause, std::uint64_t* times) {
  std::unique_lock lock(world.mutex);
  const std::uint64_t start = world.begin_call(3);
  world.host = std::max(world.host, world.gpu_free);
  world.end_call(synchronize_call, start);
  std::ranges::copy(std::array{start, world.host}, times);
  world.host += World::in_nanoseconds(then_pause);
  const std::chrono::steady_clock::time_point until{std::chrono::nanoseconds(world.host)};
  lock.unlock();
  std::this_thread::sleep_until(until);
}

const char* scripted_state() {
  const std::scoped_lock lock(world.mutex);
  return !world.kinds.empty() ? "tracing" : world.callback != nullptr ? "subscribed" : world.attached ? "idle" : "gone";
}
}
