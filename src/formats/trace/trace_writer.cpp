#include "formats/trace/trace_writer.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/version.hpp"
#include "formats/trace/recorded_json.hpp"

namespace truepeak::formats {
namespace {

using Object = nlohmann::ordered_json;

std::string json_text(const Object& value) { return value.dump(-1, ' ', false, Object::error_handler_t::replace); }

// Without its closing brace.
std::string opening_of(const core::Trace& trace) {
  Object top{{trace::recorded_key, Object::array()}};
  for (const auto& [number, gpu] : trace.gpus) {
    if (gpu.recorded) top.front().emplace_back(trace::flat_object_of(*gpu.recorded))["id"] = number;
  }
  if (trace.rank) top["distributedInfo"] = {{"rank", *trace.rank}, {"world_size", trace.world_size.value_or(0)}};
  std::string text = json_text(top);
  text.pop_back();
  return text;
}

Object properties_of(const core::Trace& trace) {
  Object all = Object::array();
  for (const auto& [number, gpu] : trace.gpus) {
    const std::string capability = gpu.capability.value_or("0.0");
    all.push_back({{"id", number},
                   {"name", gpu.name.value_or("")},
                   {"totalGlobalMem", gpu.memory_bytes.value_or(0)},
                   {"computeMajor", std::stoi(capability)},
                   {"computeMinor", std::stoi(capability.substr(capability.find('.') + 1))},
                   {"numSms", gpu.sms.value_or(0)}});
  }
  return all;
}

std::string_view category_of(core::GpuEventKind kind) {
  return kind == core::GpuEventKind::kernel   ? "kernel"
         : kind == core::GpuEventKind::memset ? "gpu_memset"
                                              : "gpu_memcpy";
}

}  // namespace

std::string recorded_trace_json(const core::Trace& trace, std::string_view from_pytorch) {
  std::string text = opening_of(trace) + ",";
  if (!from_pytorch.empty()) return text.append(from_pytorch.substr(from_pytorch.find('{') + 1));

  text += fmt::format(R"("{}":"{}","deviceProperties":{},"traceEvents":[)", trace::recorder_key, core::version,
                      json_text(properties_of(trace)));
  std::vector<std::string> names;
  for (const std::string& name : trace.texts) names.push_back(json_text(name));
  const auto add = [&](const auto& event, std::string_view category, std::string_view lane, const std::string& args) {
    const auto in_microseconds = [](core::Nanoseconds time) {
      return fmt::format("{}.{:03}", time / 1000, time % 1000);
    };
    text += fmt::format(R"({}{{"ph":"X","cat":"{}","name":{},{},"ts":{},"dur":{},"args":{{{}}}}})",
                        text.back() == '[' ? "\n" : ",\n", category, names[event.name], lane,
                        in_microseconds(event.start), in_microseconds(event.end - event.start), args);
  };
  for (const core::HostEvent& call : trace.host)
    add(call, "cuda_runtime", fmt::format(R"("pid":"host","tid":{})", call.thread),
        fmt::format(R"("correlation":{})", call.id));
  for (const auto& [number, gpu] : trace.gpus) {
    for (const core::GpuEvent& event : gpu.events)
      add(event, category_of(event.kind), fmt::format(R"("pid":{},"tid":{})", number, event.stream),
          fmt::format(R"("device":{},"stream":{},"correlation":{},"grid":[{}],"bytes":{},"graph id":{})", number,
                      event.stream, event.correlation, fmt::join(event.grid, ","), event.bytes,
                      event.in_graph ? 1 : 0));
  }
  return text + "\n]}\n";
}

}  // namespace truepeak::formats
