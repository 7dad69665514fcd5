#include "formats/trace/trace_builder.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/base/errors.hpp"
#include "formats/text/decoder.hpp"

namespace truepeak::formats::trace {
namespace {

using core::Nanoseconds;

constexpr Nanoseconds minute = 60'000'000'000;
constexpr Nanoseconds longest_event = 24 * 60 * minute;
constexpr Nanoseconds farthest_from_the_middle = 7 * longest_event;
constexpr Nanoseconds largest_time = std::numeric_limits<Nanoseconds>::max() / 2;
constexpr std::uint64_t largest_copy = std::uint64_t{1} << 40U;

// A profiler writes nonsense for the duration of what had not ended when it stopped.
template <typename Event>
Event timed(Event event, Nanoseconds start, Nanoseconds duration) {
  event.start = std::clamp(start, -largest_time, largest_time);
  event.end = event.start + (duration > 0 && duration <= longest_event ? duration : 0);
  return event;
}

// When the trace was recorded. CUPTI gives the time 0 to work that it failed to time.
class Window {
 public:
  explicit Window(const core::Trace& trace) {
    std::vector<Nanoseconds> starts;
    for (const auto& [device, gpu] : trace.gpus) {
      for (const core::GpuEvent& event : gpu.events) {
        if (event.start != 0) starts.push_back(event.start);
      }
    }
    if (starts.empty()) return;
    const auto middle = starts.begin() + std::ssize(starts) / 2;
    std::ranges::nth_element(starts, middle);
    middle_ = *middle;
    starts_at_zero_ = std::ranges::min(starts) < minute;
  }

  [[nodiscard]] Nanoseconds middle() const { return middle_; }

  [[nodiscard]] bool holds(Nanoseconds start) const {
    return (start != 0 || starts_at_zero_) && std::abs(start - middle_) <= farthest_from_the_middle;
  }

 private:
  Nanoseconds middle_ = 0;
  bool starts_at_zero_ = true;
};

// Work without a time still counts as work, but takes none, and goes where the work before it ended.
void place_untimed(std::deque<core::GpuEvent>& events, const Window& window) {
  const auto first = std::ranges::find_if(events, [&](const auto& event) { return window.holds(event.start); });
  Nanoseconds last_end = first == events.end() ? window.middle() : first->start;
  for (core::GpuEvent& event : events) {
    if (!window.holds(event.start)) event.start = event.end = last_end;
    last_end = event.end;
  }
}

template <typename Event>
void check_total_time(const std::deque<Event>& events) {
  Nanoseconds total = 0;
  for (const Event& event : events) {
    total += event.end - event.start;
    if (total > largest_time)
      throw core::BadInput("its events last over a century in all, so its times are wrong", "Record it again.");
  }
}

}  // namespace

core::TextId TraceBuilder::text(std::string_view bytes) {
  if (bytes.empty()) return 0;
  return texts_.number_of(bytes, [&] {
    trace_.texts.push_back(text_of(std::string(bytes)));
    return trace_.texts.size() - 1;
  });
}

std::uint32_t TraceBuilder::arguments(std::string_view key, const std::function<core::TracedArguments()>& parse) {
  return arguments_.number_of(key, [&]() -> std::size_t {
    core::TracedArguments parsed = parse();
    if (parsed.empty()) return 0;
    trace_.arguments.push_back(std::move(parsed));
    return trace_.arguments.size() - 1;
  });
}

void TraceBuilder::add(core::HostEvent event, Nanoseconds start, Nanoseconds duration) {
  trace_.host.push_back(timed(event, start, duration));
}

void TraceBuilder::add(int device, core::GpuEvent event, Nanoseconds start, Nanoseconds duration) {
  if (event.bytes > largest_copy) event.bytes = 0;
  gpu(device).events.push_back(timed(event, start, duration));
}

core::Trace TraceBuilder::finish() && {
  std::erase_if(trace_.gpus, [](const auto& numbered) { return numbered.second.events.empty(); });
  const Window window(trace_);
  for (auto& [device, gpu] : trace_.gpus) {
    place_untimed(gpu.events, window);
    check_total_time(gpu.events);
  }
  std::erase_if(trace_.host, [&](const core::HostEvent& event) { return !window.holds(event.start); });
  check_total_time(trace_.host);
  return std::move(trace_);
}

}  // namespace truepeak::formats::trace
