#include "formats/trace/pytorch_json.hpp"

#include <fmt/format.h>
#include <rapidjson/reader.h>

#include <array>
#include <map>
#include <optional>
#include <string>

#include "core/base/errors.hpp"
#include "formats/trace/helps.hpp"
#include "formats/trace/json_stream.hpp"
#include "formats/trace/numbers.hpp"
#include "formats/trace/pytorch_events.hpp"
#include "formats/trace/recorded_json.hpp"

namespace truepeak::formats::trace {
namespace {

constexpr std::size_t deepest_nesting = 64;

// The object or list that the parser is in.
enum class Place : std::uint8_t {
  file,
  top,
  events,
  event,
  args,
  field_list,
  devices,
  device,
  ranks,
  recordings,
  recording,
  elsewhere
};

// Follows the parser through the file, and passes each value to whatever wants it. RapidJSON names the methods.
class TraceHandler {
 public:
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view key(text, size);
    switch (place()) {
      case Place::event: field_ = events_.is_unwanted() ? EventField::ignored : event_field(key); break;
      case Place::args: field_ = args_field(key); break;
      case Place::elsewhere: break;
      default: take_key(key);
    }
    return true;
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view value(text, size);
    switch (place()) {
      case Place::event:
      case Place::args:
      case Place::field_list:
        if (field_ != EventField::ignored) events_.set(field_, value);
        break;
      case Place::device:
      case Place::recording: device_[key_] = value; break;
      case Place::ranks:
        if (key_ == "rank") rank_ = at_least(0, value);
        if (key_ == "world_size") world_size_ = at_least(1, value);
        break;
      default: break;
    }
    return true;
  }

  // Every number comes as its text, so the next five are never called.
  bool RawNumber(const char* text, rapidjson::SizeType size, bool copy) { return String(text, size, copy); }
  static bool Int(int /*number*/) { return false; }
  static bool Uint(unsigned /*number*/) { return false; }
  static bool Int64(std::int64_t /*number*/) { return false; }
  static bool Uint64(std::uint64_t /*number*/) { return false; }
  static bool Double(double /*number*/) { return false; }

  // These only keep their place in a list.
  bool Null() { return place() != Place::field_list || String("", 0, false); }
  bool Bool(bool /*value*/) { return Null(); }

  bool StartObject() { return enter(object_here()); }

  bool EndObject(rapidjson::SizeType /*members*/) {
    if (place() == Place::event) events_.finish_event();
    if (place() == Place::device) finish_device();
    if (place() == Place::recording) finish_recording();
    --depth_;
    return true;
  }

  bool StartArray() {
    enter(list_here());
    if (place() == Place::field_list) events_.open_list(field_);
    return true;
  }

  bool EndArray(rapidjson::SizeType /*elements*/) {
    if (place() == Place::field_list) events_.close_list(field_);
    --depth_;
    return true;
  }

  core::Trace finish() && {
    if (has_schema_ && has_kind_ && !has_events_)
      throw core::BadInput("it is a result that truepeak saved, not a trace", "`truepeak report FILE` reads it.");
    if (!has_events_ && !events_.met_any())
      throw core::BadInput("it is JSON, but not a profiler's trace", std::string(how_to_record));
    if (events_.met_rocm() || met_amd_)
      throw core::BadInput("it was recorded on an AMD GPU, and only NVIDIA's are modelled",
                           "AMD's own tools, such as rocprofv3 and TraceLens, are made for it.");
    core::Trace trace = std::move(trace_).finish();
    if (trace.gpus.empty())
      throw core::BadInput(
          std::string(no_gpu_events),
          "Record it again with activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], around steps "
          "that use the GPU. If you did, look for a warning about CUPTI in the program's output.");
    if (is_our_own_) trace.format = core::TraceFormat::truepeak;
    trace.rank = rank_;
    trace.world_size = world_size_;
    // PyTorch's profiler also saw the GPUs whose work did not repeat.
    if (std::ranges::any_of(trace.gpus, [](const auto& each) { return each.second.recorded.has_value(); }))
      std::erase_if(trace.gpus, [](const auto& each) { return !each.second.recorded; });
    return trace;
  }

 private:
  static std::optional<int> at_least(int least, std::string_view text) {
    const int number = whole(text, -1);
    return number >= least ? std::optional(number) : std::nullopt;
  }

  [[nodiscard]] Place place() const { return places_[depth_]; }

  bool enter(Place inner) {
    if (depth_ == deepest_nesting)
      throw core::BadInput(fmt::format("its JSON is nested over {} deep, which no trace is", deepest_nesting),
                           std::string(how_to_record));
    places_[++depth_] = inner;
    return true;
  }

  void take_key(std::string_view key) {
    key_ = key;
    if (place() != Place::top) return;
    has_events_ = has_events_ || key == "traceEvents";
    has_schema_ = has_schema_ || key == "schema";
    has_kind_ = has_kind_ || key == "kind";
    is_our_own_ = is_our_own_ || key == recorder_key;
  }

  [[nodiscard]] Place object_here() const {
    switch (place()) {
      case Place::file: return Place::top;
      case Place::top: return key_ == "distributedInfo" ? Place::ranks : Place::elsewhere;
      case Place::events: return Place::event;
      case Place::event: return field_ == EventField::args ? Place::args : Place::elsewhere;
      case Place::devices: return Place::device;
      case Place::recordings: return Place::recording;
      default: return Place::elsewhere;
    }
  }

  [[nodiscard]] Place list_here() const {
    switch (place()) {
      case Place::file: return Place::events;
      case Place::top:
        if (key_ == "traceEvents") return Place::events;
        if (key_ == recorded_key) return Place::recordings;
        return key_ == "deviceProperties" || key_ == "computeProperties" ? Place::devices : Place::elsewhere;
      case Place::args:
      case Place::field_list: return Place::field_list;
      default: return Place::elsewhere;
    }
  }

  // The computeProperties of early 2021 spell three keys differently.
  void finish_device() {
    const auto either = [&](const char* key, const char* older) {
      return device_[device_.contains(key) ? key : older];
    };
    core::TracedGpu& gpu = trace_.gpu(whole(device_["id"], devices_++));
    const std::string& name = device_["name"];
    if (!name.empty()) gpu.name = name;
    met_amd_ = met_amd_ || name.starts_with("AMD ");
    gpu.sms = count_of_sms(whole<std::int64_t>(either("numSms", "multiProcessorCount")));
    if (const auto major = at_least(1, either("computeMajor", "major")))
      gpu.capability = fmt::format("{}.{}", *major, whole<unsigned>(either("computeMinor", "minor")));
    if (const auto bytes = whole<std::uint64_t>(device_["totalGlobalMem"])) gpu.memory_bytes = bytes;
    device_.clear();
  }

  void finish_recording() {
    trace_.gpu(whole(device_["id"], 0)).recorded = recorded_from(device_);
    device_.clear();
  }

  TraceBuilder trace_;
  PytorchEvents events_{trace_};
  std::array<Place, deepest_nesting + 1> places_{Place::file};
  std::size_t depth_ = 0;
  EventField field_ = EventField::ignored;  // the last key, in an event
  std::string key_;                         // the last key, outside the events
  FlatObject device_;
  int devices_ = 0;
  std::optional<int> rank_;
  std::optional<int> world_size_;
  bool has_events_ = false;
  bool has_schema_ = false;
  bool has_kind_ = false;
  bool met_amd_ = false;
  bool is_our_own_ = false;
};

}  // namespace

core::Trace read_pytorch_json(const NextBlock& next_block) {
  constexpr unsigned flags =
      rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseTrailingCommasFlag;
  JsonStream stream(next_block);
  TraceHandler handler;
  const rapidjson::ParseResult parsed = rapidjson::Reader().Parse<flags>(stream, handler);
  if (!parsed.IsError()) return std::move(handler).finish();
  stream.skip_space();
  if (stream.is_at_end()) throw core::BadInput("its JSON is cut short", std::string(how_to_get_it_whole));
  throw core::BadInput(fmt::format("its JSON is broken near byte {}", parsed.Offset()),
                       std::string(how_to_get_it_whole));
}

}  // namespace truepeak::formats::trace
