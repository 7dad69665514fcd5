#pragma once

// What the events of a PyTorch trace mean, in each spelling that Kineto has used since 2021.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/trace/argument_lists.hpp"
#include "formats/trace/trace_builder.hpp"

namespace truepeak::formats::trace {

enum class EventField : std::uint8_t {
  ignored,
  // Of the event.
  phase,
  category,
  name,
  process,
  thread,
  start,
  duration,
  args,
  // Of its args.
  device,
  stream,
  correlation,
  external_id,
  sequence,
  bytes,
  grid,
  graph,
  stack,
  sizes,
  strides,
  types,
  values,
};

EventField event_field(std::string_view key);
EventField args_field(std::string_view key);

// Collects each event's fields, which come in any order, and adds the event to the trace.
class PytorchEvents {
 public:
  explicit PytorchEvents(TraceBuilder& trace) : trace_(&trace) {}

  // A number comes as its text. For a list, this is called with each value in it.
  void set(EventField field, std::string_view value);
  void open_list(EventField field);
  void close_list(EventField field);
  void finish_event();

  // Half of the events or more are flows, marks and notes of memory, and most say so in their first field.
  [[nodiscard]] bool is_unwanted() const { return numbers_.phase != 'X' && numbers_.phase != '\0'; }

  [[nodiscard]] bool met_any() const { return met_any_; }
  [[nodiscard]] bool met_rocm() const { return met_rocm_; }

 private:
  struct Numbers {
    char phase = 0;
    core::Nanoseconds start = 0;
    core::Nanoseconds duration = 0;
    int device = -1;
    std::int64_t stream = -1;
    std::uint32_t correlation = 0;
    std::uint32_t external_id = 0;
    std::int32_t sequence = -1;
    std::uint64_t bytes = 0;
    std::array<std::uint32_t, 3> grid{};
    std::size_t grid_sizes = 0;
    bool in_graph = false;
    core::TextId stack = 0;
  };

  FlatList* list_of(EventField field);
  void add_event();
  void add_host_event(core::HostEventKind kind);
  void add_gpu_event(core::GpuEventKind kind);

  TraceBuilder* trace_;
  Numbering threads_;
  core::TextId last_stack_ = 0;
  bool met_any_ = false;
  bool met_rocm_ = false;

  // The event in hand. Its strings keep their memory for the next.
  Numbers numbers_;
  std::string category_;
  std::string name_;
  std::string process_;
  std::string thread_;
  ArgumentLists arguments_;
};

}  // namespace truepeak::formats::trace
