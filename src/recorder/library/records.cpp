#include "recorder/library/records.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "core/base/errors.hpp"
#include "recorder/library/driver_facts.hpp"

namespace truepeak::recorder {
namespace {

constexpr std::size_t most_kept_bytes = std::size_t{128} << 20U;

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// The first is for numbers that CUPTI may add.
const char* word_for(std::size_t number, std::initializer_list<const char*> words) {
  return std::data(words)[number < words.size() ? number : 0];
}

}  // namespace

void Records::read(std::uint8_t* buffer, std::size_t filled) noexcept {
  const std::scoped_lock lock(mutex_);
  overflowed_ = overflowed_ || messages_.size() > most_kept_bytes;
  try {
    for (const cupti::Kind* record = nullptr;
         !overflowed_ && filled > 0 && call_.next_record(buffer, filled, &record) == cupti::success;)
      read_record(record);
  } catch (const std::exception&) {
    overflowed_ = true;
  }
}

std::string Records::take() {
  std::unique_lock lock(mutex_);
  const std::string messages = std::exchange(messages_, {});
  if (overflowed_) throw core::Error("the records came faster than truepeak read them");
  const std::vector<int> devices = std::exchange(new_devices_, {});
  lock.unlock();
  std::string all;
  for (const int number : devices) {
    const auto [device, name] = describe_device(number);
    append(all, device, name);
  }
  return all + messages;
}

bool Records::has_waiting_kernels() {
  const std::scoped_lock lock(mutex_);
  return has_waiting_kernels_;
}

bool Records::has_several_gpus() {
  const std::scoped_lock lock(mutex_);
  return devices_.size() > 1;
}

// CUPTI numbers a thread by the low half of its handle.
bool Records::were_called_from_this_thread() {
  constexpr std::size_t most_for_each_own = 20;
  const std::scoped_lock lock(mutex_);
  std::size_t all = 0;
  for (const auto& [thread, calls] : calls_by_thread_) all += calls;
  return most_for_each_own * calls_by_thread_[static_cast<std::uint32_t>(pthread_self())] >= all;
}

void Records::read_record(const cupti::Kind* record) {
  using enum cupti::Kind;
  switch (*record) {
    case kernel: return add_kernel(*reinterpret_cast<const cupti::Kernel*>(record));
    case copy: return add_copy(*reinterpret_cast<const cupti::Copy*>(record));
    case peer_copy: return add_copy(*reinterpret_cast<const cupti::PeerCopy*>(record));
    case driver_call:
    case runtime_call: return add_call(*reinterpret_cast<const cupti::ApiCall*>(record));
    case memset: {
      const auto& fill = *reinterpret_cast<const cupti::Memset*>(record);
      return add_work(fill, "Memset (Device)",
                      {{.bytes = fill.bytes, .kind = core::GpuEventKind::memset, .in_graph = fill.graph_node != 0}});
    }
    default: return;
  }
}

void Records::add_kernel(const cupti::Kernel& kernel) {
  add_work(kernel, kernel.name != nullptr ? kernel.name : "kernel",
           {.event = {.launch_number = static_cast<std::uint32_t>(kernel.launch_number),
                      .grid = std::to_array(kernel.grid),
                      .in_graph = kernel.graph_node != 0},
            .registers = kernel.registers});
}

// It has the name that PyTorch's profiler gives it, so that a step is the same in both.
template <typename Record>
void Records::add_copy(const Record& copy) {
  using enum core::GpuEventKind;
  const std::string_view way = word_for(
      copy.direction, {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP"});
  const auto memory = [](std::uint8_t kind) {
    return word_for(kind,
                    {"Unknown", "Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"});
  };
  add_work(copy, fmt::format("Memcpy {} ({} -> {})", way, memory(copy.from), memory(copy.to)),
           {{.bytes = copy.bytes,
             .kind = way == "PtoP"          ? copy_to_peer
                     : way.ends_with('H')   ? copy_to_host
                     : way.starts_with('H') ? copy_to_device
                                            : copy_on_device,
             .pageable = copy.from == cupti::pageable_memory || copy.to == cupti::pageable_memory,
             .in_graph = copy.graph_node != 0}});
}

// What had not ended when the recording did has no times.
template <typename Record>
void Records::add_work(const Record& record, std::string_view name, Work work) {
  if (record.start == 0 || record.end < record.start) return;
  work.event.start = static_cast<core::Nanoseconds>(record.start);
  work.event.end = static_cast<core::Nanoseconds>(record.end);
  work.event.name = number_of(name);
  work.event.stream = record.stream;
  work.event.correlation = record.correlation;
  work.device = static_cast<int>(record.device);
  if (devices_.insert(work.device).second) new_devices_.push_back(work.device);
  append(messages_, work);
}

void Records::add_call(const cupti::ApiCall& call) {
  const char* found = nullptr;
  call_.get_callback_name(call.kind == cupti::Kind::driver_call ? cupti::Domain::driver : cupti::Domain::runtime,
                          call.function, &found);
  const std::string_view name = found != nullptr ? found : "";
  if (call.end < call.start || !mentions(name, {"Launch", "Memcpy", "Memset", "Synchronize", "Free"})) return;
  ++calls_by_thread_[call.thread];
  append(messages_, Call{{.start = static_cast<core::Nanoseconds>(call.start),
                          .end = static_cast<core::Nanoseconds>(call.end),
                          .name = number_of(name.substr(0, name.find('_'))),
                          .thread = call.thread,
                          .id = call.correlation,
                          .kind = core::HostEventKind::cuda_call}});
}

core::TextId Records::number_of(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  // All ranks join collectives in one order, but a receive may wait for a send that follows a later launch of ours.
  has_waiting_kernels_ = has_waiting_kernels_ || mentions(name, {"SendRecv", "nvshmem", "deep_ep"});
  append(messages_, Name{}, name);
  return names_.emplace(name, static_cast<core::TextId>(names_.size() + 1)).first->second;
}

}  // namespace truepeak::recorder
