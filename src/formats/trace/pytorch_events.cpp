#include "formats/trace/pytorch_events.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "core/base/text.hpp"
#include "formats/trace/names.hpp"
#include "formats/trace/numbers.hpp"

namespace truepeak::formats::trace {
namespace {

using core::GpuEventKind;
using core::HostEventKind;

template <typename Meaning>
using Spelling = std::pair<std::string_view, Meaning>;

constexpr Spelling<EventField> event_keys[] = {
    {"ph", EventField::phase},     {"cat", EventField::category}, {"name", EventField::name},
    {"pid", EventField::process},  {"tid", EventField::thread},   {"ts", EventField::start},
    {"dur", EventField::duration}, {"args", EventField::args},
};

constexpr Spelling<EventField> args_keys[] = {
    {"External id", EventField::external_id},
    {"external id", EventField::external_id},
    {"correlation", EventField::correlation},
    {"Input Dims", EventField::sizes},
    {"Input dims", EventField::sizes},
    {"Input Strides", EventField::strides},
    {"Input type", EventField::types},
    {"Concrete Inputs", EventField::values},
    {"Sequence number", EventField::sequence},
    {"Call stack", EventField::stack},
    {"device", EventField::device},
    {"stream", EventField::stream},
    {"grid", EventField::grid},
    {"graph id", EventField::graph},
    {"bytes", EventField::bytes},
};

constexpr Spelling<HostEventKind> host_categories[] = {
    {"cpu_op", HostEventKind::operation},           {"Operator", HostEventKind::operation},
    {"python_function", HostEventKind::python},     {"cuda_runtime", HostEventKind::cuda_call},
    {"Runtime", HostEventKind::cuda_call},          {"cuda_driver", HostEventKind::cuda_call},
    {"user_annotation", HostEventKind::annotation}, {"overhead", HostEventKind::overhead},
};

// A copy's direction is in its name.
constexpr Spelling<GpuEventKind> gpu_categories[] = {
    {"kernel", GpuEventKind::kernel},
    {"Kernel", GpuEventKind::kernel},
    {"gpu_memcpy", GpuEventKind::copy_on_device},
    {"Memcpy", GpuEventKind::copy_on_device},
    {"gpu_memset", GpuEventKind::memset},
    {"Memset", GpuEventKind::memset},
};

template <const auto& table, std::size_t row>
bool is_spelt(std::string_view word) {
  constexpr std::string_view spelling = table[row].first;
  return word.size() == spelling.size() && std::memcmp(word.data(), spelling.data(), spelling.size()) == 0;
}

// The fold makes each comparison one with a constant, which is several times as fast as a loop over the table.
template <const auto& table>
auto meaning_of(std::string_view word) {
  std::optional<decltype(table[0].second)> meaning;
  [&]<std::size_t... row>(std::index_sequence<row...>) {
    static_cast<void>(((is_spelt<table, row>(word) && (meaning = table[row].second)) || ...));
  }
  (std::make_index_sequence<std::size(table)>());
  return meaning;
}

// "Memcpy HtoD (Pageable -> Device)". A is an array on the device.
GpuEventKind direction_of(std::string_view copy) {
  if (core::contains(copy, "PtoP")) return GpuEventKind::copy_to_peer;
  if (core::contains(copy, "toH")) return GpuEventKind::copy_to_host;
  return core::contains(copy, "Hto") ? GpuEventKind::copy_to_device : GpuEventKind::copy_on_device;
}

// As "model_inference" is. In 2021 there were no Triton kernels, and autograd's classes have capitals.
bool is_a_users_word(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos &&
         name != "record_param_comms";
}

}  // namespace

EventField event_field(std::string_view key) { return meaning_of<event_keys>(key).value_or(EventField::ignored); }
EventField args_field(std::string_view key) { return meaning_of<args_keys>(key).value_or(EventField::ignored); }

FlatList* PytorchEvents::list_of(EventField field) {
  switch (field) {
    case EventField::sizes: return &arguments_.sizes;
    case EventField::strides: return &arguments_.strides;
    case EventField::types: return &arguments_.types;
    case EventField::values: return &arguments_.values;
    default: return nullptr;
  }
}

void PytorchEvents::open_list(EventField field) {
  if (FlatList* list = list_of(field)) list->open();
}

void PytorchEvents::close_list(EventField field) {
  if (FlatList* list = list_of(field)) list->close();
}

void PytorchEvents::set(EventField field, std::string_view value) {
  switch (field) {
    case EventField::phase: numbers_.phase = value.empty() ? '\0' : value.front(); break;
    case EventField::category: category_ = value; break;
    case EventField::name: name_ = value; break;
    case EventField::process: process_ = value; break;
    case EventField::thread: thread_ = value; break;
    case EventField::start: numbers_.start = from_microseconds(value); break;
    case EventField::duration: numbers_.duration = from_microseconds(value); break;
    case EventField::device: numbers_.device = whole(value, -1); break;
    case EventField::stream: numbers_.stream = whole<std::int64_t>(value, -1); break;
    // Only equality matters in an id, so a large one may wrap.
    case EventField::correlation: numbers_.correlation = static_cast<std::uint32_t>(whole<std::uint64_t>(value)); break;
    case EventField::external_id: numbers_.external_id = static_cast<std::uint32_t>(whole<std::uint64_t>(value)); break;
    case EventField::sequence: numbers_.sequence = std::max(whole(value, -1), -1); break;
    case EventField::bytes: numbers_.bytes = whole<std::uint64_t>(value); break;
    case EventField::stack:
      // It is long, and usually the one before, which is quicker to see than to look up.
      numbers_.stack = last_stack_ = value == trace_->text_at(last_stack_) ? last_stack_ : trace_->text(value);
      break;
    case EventField::grid:
      if (numbers_.grid_sizes < numbers_.grid.size())
        numbers_.grid[numbers_.grid_sizes++] = whole<std::uint32_t>(value);
      break;
    case EventField::graph: numbers_.in_graph = whole<std::uint64_t>(value) != 0; break;
    default:
      if (FlatList* list = list_of(field)) list->add(value);
  }
}

void PytorchEvents::finish_event() {
  met_any_ = met_any_ || numbers_.phase != '\0';
  if (numbers_.phase == 'X') add_event();
  numbers_ = {};
  for (std::string* text : {&category_, &name_, &process_, &thread_}) text->clear();
  arguments_.clear();
}

void PytorchEvents::add_event() {
  if (const auto kind = meaning_of<host_categories>(category_)) {
    // Until 2022, record_function's ranges were filed with the operators.
    const bool is_range = *kind == HostEventKind::operation &&
                          (names_a_range(name_) || (category_ == "Operator" && is_a_users_word(name_)));
    add_host_event(is_range ? HostEventKind::annotation : *kind);
  } else if (const auto work = meaning_of<gpu_categories>(category_)) {
    add_gpu_event(*work == GpuEventKind::copy_on_device ? direction_of(name_) : *work);
  }
}

void PytorchEvents::add_host_event(HostEventKind kind) {
  const bool is_call = kind == HostEventKind::cuda_call;
  met_rocm_ = met_rocm_ || (is_call && name_.starts_with("hip"));
  const core::HostEvent event{.name = trace_->text(is_call ? without_version(name_) : name_),
                              .thread = threads_.number_of((thread_ += ' ') += process_),
                              .arguments = arguments_.add_to(*trace_),
                              .stack = numbers_.stack,
                              .id = is_call ? numbers_.correlation : numbers_.external_id,
                              .sequence = numbers_.sequence,
                              .kind = kind};
  trace_->add(event, numbers_.start, numbers_.duration);
}

// Its pid and tid repeat the device and the stream, the second as 7 or as "stream 7".
void PytorchEvents::add_gpu_event(GpuEventKind kind) {
  const std::string_view lane = std::string_view(thread_).substr(thread_.find(' ') + 1);
  const std::int64_t stream = numbers_.stream >= 0 ? numbers_.stream : whole<std::int64_t>(lane);
  const core::GpuEvent event{.bytes = numbers_.bytes,
                             .name = trace_->text(name_),
                             .stream = static_cast<std::uint32_t>(stream),
                             .correlation = numbers_.correlation,
                             .external_id = numbers_.external_id,
                             .grid = numbers_.grid,
                             .kind = kind,
                             .pageable = kind != GpuEventKind::kernel && core::contains(name_, "Pageable"),
                             .in_graph = numbers_.in_graph};
  trace_->add(numbers_.device >= 0 ? numbers_.device : std::max(whole<int>(process_), 0), event, numbers_.start,
              numbers_.duration);
}

}  // namespace truepeak::formats::trace
