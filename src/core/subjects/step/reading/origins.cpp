#include "core/subjects/step/reading/origins.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "core/base/text.hpp"
#include "core/subjects/step/work/products.hpp"

namespace truepeak::core {
namespace {

constexpr std::string_view module_prefix = "nn.Module: ";
constexpr std::string_view backward_prefix = "autograd::engine::evaluate_function: ";
constexpr std::string_view optimizer_prefix = "Optimizer.step#";
// Deeper ranges say nothing new, and a damaged trace could nest without end.
constexpr std::size_t most_nested = 512;

using Nest = std::vector<const HostEvent*>;  // outermost first

// The ranges around each of the events, in their order. A Python frame counts on its own thread only.
std::vector<Nest> nests_around(const Trace& trace, const std::vector<const HostEvent*>& inner) {
  std::vector<Nest> nests(inner.size());
  std::map<std::uint32_t, std::vector<std::pair<Nanoseconds, std::size_t>>> by_thread;
  for (std::size_t i = 0; i < inner.size(); ++i)
    if (inner[i] != nullptr) by_thread[inner[i]->thread].emplace_back(inner[i]->start, i);
  for (auto& [thread, starts] : by_thread) std::ranges::sort(starts);
  for (const HostEvent& range : trace.host) {
    if (range.kind == HostEventKind::cuda_call || range.kind == HostEventKind::overhead) continue;
    const auto thread = by_thread.find(range.thread);
    if (thread == by_thread.end()) continue;
    const auto& starts = thread->second;
    for (auto at = std::ranges::lower_bound(starts, std::pair{range.start, std::size_t{0}});
         at != starts.end() && at->first <= range.end; ++at) {
      if (inner[at->second]->end <= range.end && nests[at->second].size() < most_nested)
        nests[at->second].push_back(&range);
    }
  }
  for (Nest& nest : nests)
    std::ranges::sort(nest, {}, [](const HostEvent* range) {
      return std::tuple{range->start, -range->end, range->id};
    });
  return nests;
}

// "train.py:41" for "train.py(41): forward", unless the frame is PyTorch's or Python's own.
std::string source_of(std::string_view frame) {
  const auto close = frame.rfind("): ");
  const auto open = frame.rfind('(', close);
  if (close == std::string_view::npos || open == std::string_view::npos || frame.starts_with('<') ||
      frame.starts_with("torch/") ||
      has_any(frame, {"/torch/", "\\torch\\", "contextlib.py", "threading.py", "triton/", "torchinductor_"}))
    return {};
  return std::string(frame.substr(0, open)) + ':' + std::string(frame.substr(open + 1, close - open - 1));
}

void name_the_place(const Trace& trace, const Nest& nest, Origin& origin) {
  std::string annotation;
  for (const HostEvent* range : nest) {
    const std::string& name = trace.texts[range->name];
    if (name.starts_with(module_prefix)) {
      origin.module += (origin.module.empty() ? "" : "/") + name.substr(module_prefix.size());
    } else if (range->kind == HostEventKind::python) {
      if (std::string source = source_of(name); !source.empty()) origin.source = std::move(source);
    } else if (range->kind == HostEventKind::annotation) {
      if (!name.starts_with("ProfilerStep") && !has_any(name, {"CompiledFxGraph", "Torch-Compiled"})) annotation = name;
    } else if (range->stack != 0) {
      for (const std::string_view frame : split(trace.texts[range->stack], ';')) {
        if (source_of(frame).empty()) continue;
        origin.source = source_of(frame);
        break;
      }
    }
  }
  if (origin.module.empty()) origin.module = annotation;
}

bool is_backward(std::string_view name) {
  return name.starts_with(backward_prefix) ||
         (!name.starts_with("aten::") && has_any(name, {"Backward", "AccumulateGrad"}));
}

// A library's kernel belongs to the operation whose arguments give its shape, which may be some levels up.
const HostEvent* operation_in(const Trace& trace, const Nest& nest, KernelRole role) {
  const HostEvent* innermost = nullptr;
  for (const HostEvent* range : nest | std::views::reverse) {
    if (range->kind != HostEventKind::operation) continue;
    const std::string& name = trace.texts[range->name];
    if (innermost == nullptr) innermost = range;
    if (is_product_operation(name)) return range;
    if (!does_products(role) && !has_any(name, {"conv", "attention"})) break;
  }
  return innermost;
}

Origin describe_origin(const Trace& trace, const Nest& nest, const HostEvent& operation) {
  Origin origin{.name = trace.texts[operation.name], .arguments = trace.arguments.at(operation.arguments)};
  for (const HostEvent* range : nest) {
    if (range == &operation) break;
    const std::string& name = trace.texts[range->name];
    if (name.starts_with(optimizer_prefix)) {
      origin.phase = Phase::optimizer;
      origin.optimizer = name.substr(optimizer_prefix.size(), name.rfind('.') - optimizer_prefix.size());
    }
    if (range->kind != HostEventKind::operation) continue;
    if (is_backward(name) && origin.phase == Phase::forward) origin.phase = Phase::backward;
    origin.callers += name.substr(name.starts_with(backward_prefix) ? backward_prefix.size() : 0) + ' ';
  }
  name_the_place(trace, nest, origin);
  return origin;
}

// Autograd's own thread has no stack, so a backward operation takes the place of the forward one with its number.
void place_backward_operations(const Trace& trace, const std::vector<std::pair<std::int32_t, Origin*>>& backward) {
  std::unordered_map<std::int32_t, const HostEvent*> forward;
  for (const auto& [sequence, origin] : backward) forward[sequence] = nullptr;
  for (const HostEvent& event : trace.host) {
    if (event.sequence < 0) continue;
    const auto wanted = forward.find(event.sequence);
    if (wanted == forward.end() || is_backward(trace.texts[event.name])) continue;
    // Operations that need no gradient repeat the number of the next one that does.
    if (wanted->second == nullptr || wanted->second->start < event.start) wanted->second = &event;
  }
  std::vector<const HostEvent*> operations;
  operations.reserve(backward.size());
  for (const auto& [sequence, origin] : backward) operations.push_back(forward[sequence]);
  const std::vector<Nest> nests = nests_around(trace, operations);
  for (std::size_t i = 0; i < backward.size(); ++i) {
    Origin place;
    name_the_place(trace, nests[i], place);
    if (!place.module.empty()) backward[i].second->module = std::move(place.module);
    if (!place.source.empty()) backward[i].second->source = std::move(place.source);
  }
}

// Where a launch is missing, or on a thread that the profiler numbers differently, the external id names the operation.
void find_by_external_id(const Trace& trace, std::span<const GpuEvent* const> events,
                         const std::vector<std::size_t>& lost, std::vector<Nest>& nests) {
  std::unordered_map<std::uint32_t, const HostEvent*> by_id;
  for (const std::size_t i : lost) by_id[events[i]->external_id] = nullptr;
  for (const HostEvent& event : trace.host) {
    if (event.kind != HostEventKind::operation) continue;
    if (const auto wanted = by_id.find(event.id); wanted != by_id.end()) wanted->second = &event;
  }
  std::vector<const HostEvent*> operations;
  for (const std::size_t i : lost) {
    const HostEvent* operation = by_id[events[i]->external_id];
    operations.push_back(operation != nullptr && operation->start <= events[i]->end ? operation : nullptr);
  }
  std::vector<Nest> found = nests_around(trace, operations);
  for (std::size_t i = 0; i < lost.size(); ++i)
    if (operations[i] != nullptr) nests[lost[i]] = std::move(found[i]);
}

}  // namespace

bool is_graph_launch(const Trace& trace, const HostEvent& call) {
  return has_any(trace.texts[call.name], {"GraphLaunch"});
}

std::vector<SharedOrigin> origins_of(const GpuTrace& gpu, std::span<const GpuEvent* const> events) {
  const Trace& trace = gpu.trace;
  std::vector<const HostEvent*> launches;
  std::vector<bool> in_graph;
  for (const GpuEvent* event : events) {
    const HostEvent* launch = gpu.launch_of(*event);
    in_graph.push_back(launch != nullptr && is_graph_launch(trace, *launch));
    launches.push_back(in_graph.back() ? nullptr : launch);
  }
  std::vector<Nest> nests = nests_around(trace, launches);
  std::vector<std::size_t> lost;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const bool has_own_id = events[i]->external_id != 0 && events[i]->external_id != events[i]->correlation;
    if (!in_graph[i] && has_own_id && std::ranges::count(nests[i], HostEventKind::operation, &HostEvent::kind) == 0)
      lost.push_back(i);
  }
  if (!lost.empty()) find_by_external_id(trace, events, lost, nests);

  std::vector<SharedOrigin> origins(events.size());
  std::unordered_map<const HostEvent*, SharedOrigin> known;
  std::vector<std::pair<std::int32_t, Origin*>> backward;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const HostEvent* operation = operation_in(trace, nests[i], gpu.name_of(*events[i]).role);
    if (operation == nullptr) continue;
    SharedOrigin& shared = known[operation];
    if (!shared) {
      auto origin = std::make_shared<Origin>(describe_origin(trace, nests[i], *operation));
      const auto numbered = std::ranges::find_if(nests[i], [](const HostEvent* range) { return range->sequence >= 0; });
      if (origin->phase == Phase::backward && numbered != nests[i].end())
        backward.emplace_back((*numbered)->sequence, origin.get());
      shared = std::move(origin);
    }
    origins[i] = shared;
  }
  if (!backward.empty()) place_backward_operations(trace, backward);
  return origins;
}

}  // namespace truepeak::core
