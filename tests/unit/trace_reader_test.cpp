#include "formats/trace/trace_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>
#include <variant>

#include "formats/trace/numbers.hpp"
#include "formats/trace/pytorch_json.hpp"
#include "formats/trace/recorded_json.hpp"
#include "formats/trace/trace_writer.hpp"
#include "support/property.hpp"
#include "unit/trace_samples.hpp"

namespace truepeak::formats::trace {
namespace {

using core::GpuEventKind;
using core::HostEventKind;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string recent_trace = R"json({"schemaVersion": 1, "traceEvents": [
  {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#3", "pid": 8, "tid": 8, "ts": 7000.5, "dur": 90.001},
  {"ph": "X", "cat": "cpu_op", "name": "aten::cat", "pid": 8, "tid": 9, "ts": 7010, "dur": 9, "args": {
    "External id": 5, "Sequence number": 0, "Input Dims": [[[2, 3], [4, 3]], [], [6, 3]], "other": {"grid": [9]},
    "Input Strides": [[[3, 1], [3, 1]], [], [1, 6]], "Input type": ["TensorList", "Scalar", "float"],
    "Concrete Inputs": ["", "0", null]}},
  {"ph": "X", "cat": "cuda_driver", "name": "cuLaunchKernel", "pid": 8, "tid": 9, "ts": 7012, "dur": 2,
   "args": {"External id": 5, "correlation": 61}},
  {"ph": "X", "cat": "python_function", "name": "caf\u00e9 \ud83d\ude00 \"a\"", "pid": 8, "tid": 8, "ts": 7001, "dur": 1},
  {"ph": "X", "cat": "overhead", "name": "Buffer Flush", "pid": -1, "tid": 0, "ts": 7002, "dur": 1},
  {"ph": "X", "cat": "kernel", "name": "cat<4>", "pid": 1, "tid": 7, "ts": 7020.25, "dur": 0, "args": {
    "External id": 5, "device": 1, "stream": 7, "correlation": 61, "grid": [3, 2, 1], "block": [32, 4, 2]}},
  {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy PtoP (Device -> Device)", "pid": 1, "tid": 20, "ts": 7030, "dur": 4,
   "args": {"inDevice": 1, "bytes": 4096}},
  {"ph": "X", "cat": "gpu_user_annotation", "name": "ProfilerStep#3", "pid": 1, "tid": 7, "ts": 7020, "dur": 14},
  {"ph": "X", "cat": "cuda_sync", "name": "Stream Sync", "pid": 1, "tid": 7, "ts": 7020, "dur": 14},
  {"ph": "f", "cat": "ac2g", "name": "ac2g", "id": 61, "pid": 1, "tid": 7, "ts": 7020.25, "bp": "e"}],
  "distributedInfo": {"rank": 2, "world_size": 4, "pg_config": [{"rank": 9}]},
  "deviceProperties": [{"id": 0, "name": "idle"}, {"id": 1, "name": "NVIDIA H200", "totalGlobalMem": 150109880320,
    "computeMajor": 9, "computeMinor": 0, "numSms": 132}]})json";

const std::string trace_of_2021 = R"json({
  "computeProperties": [{"id": 0, "name": "Tesla T4", "major": 7, "minor": 5, "multiProcessorCount": 40}], "traceEvents": [
  {"ph": "X", "cat": "Operator", "name": "ProfilerStep#1", "pid": 8, "tid": "8", "ts": 1623142623460001, "dur": 99},
  {"ph": "X", "cat": "Operator", "name": "model_inference", "pid": 8, "tid": "8", "ts": 1623142623460002, "dur": 9},
  {"ph": "X", "cat": "Operator", "name": "MmBackward", "pid": 8, "tid": 8, "ts": 1623142623460020, "dur": 9,
   "args": {"External id": 3, "Input dims": [[8, 4]], "Call stack": "a.py(1): f;b.py(2): g"}},
  {"ph": "X", "cat": "Runtime", "name": "cudaMemcpyAsync", "pid": 8, "tid": "8", "ts": 1623142623460021, "dur": 2,
   "args": {"correlation": 40, "external id": 3}},
  {"ph": "X", "cat": "Memcpy", "name": "Memcpy HtoD (Pageable -> Device)", "pid": 0, "tid": "stream 14",
   "ts": 1623142623460031, "dur": 5, "args": {"correlation": 40, "external id": 3, "bytes": 64}}]})json";

core::Trace trace_in(std::string_view text, std::size_t piece = 1 << 16) {
  return read_pytorch_json([&] {
    std::string block(text.substr(0, piece));
    text.remove_prefix(block.size());
    return block;
  });
}

std::string refusal_of_json(const std::string& text) {
  return refusal_of([&] { trace_in(text); });
}

// A bare list of events. The name and the rest are put in as they are, with no escapes.
std::string one_kernel(const std::string& name, const std::string& rest = R"("ts": 5, "dur": 1)") {
  return R"([{"ph": "X", "cat": "kernel", "name": ")" + name + R"(", "pid": 0, "tid": 7, )" + rest + "}]";
}

// A line for each event, and for each of an operation's arguments.
std::vector<std::string> lines_of(const core::Trace& trace) {
  std::vector<std::string> lines;
  for (const core::HostEvent& e : trace.host) {
    lines.push_back(fmt::format("{} {}+{} thread {} id {} seq {}{}", trace.texts[e.name], e.start, e.end - e.start,
                                e.thread, e.id, e.sequence, trace.texts[e.stack]));
    for (const core::TracedArgument& a : trace.arguments[e.arguments])
      lines.push_back(fmt::format("{} {} {} {} ={}", a.type, a.sizes, a.strides, a.parts, a.value));
  }
  for (const auto& [device, gpu] : trace.gpus) {
    lines.push_back(fmt::format("GPU {} {} {} {} {}", device, gpu.name.value_or("?"), gpu.sms.value_or(0),
                                gpu.capability.value_or("?"), gpu.memory_bytes.value_or(0)));
    for (const core::GpuEvent& e : gpu.events)
      lines.push_back(fmt::format("{} {}+{} stream {} ids {} {} {} {} B", trace.texts[e.name], e.start, e.end - e.start,
                                  e.stream, e.correlation, e.external_id, e.grid, e.bytes));
  }
  return lines;
}

std::vector<HostEventKind> host_kinds_of(const core::Trace& trace) {
  std::vector<HostEventKind> kinds;
  for (const core::HostEvent& event : trace.host) kinds.push_back(event.kind);
  return kinds;
}

// With the keys of each object in any order, and any white space between the tokens.
std::string rewritten(const nlohmann::json& whole, std::mt19937& random) {
  const auto space = [&] { return std::array{"", "", " ", "\r\n\t "}[random() % 4]; };
  std::string text;
  std::vector<std::variant<std::string, const nlohmann::json*>> pending{&whole};  // the last is written first
  while (!pending.empty()) {
    const auto next = std::move(pending.back());
    pending.pop_back();
    if (const auto* token = std::get_if<std::string>(&next)) {
      text += space() + *token;
      continue;
    }
    const nlohmann::json& value = *std::get<const nlohmann::json*>(next);
    if (value.is_primitive()) {
      pending.emplace_back(value.dump());
      continue;
    }
    std::vector<std::pair<std::string, const nlohmann::json*>> members;
    for (const auto& member : value.items()) members.emplace_back(member.key(), &member.value());
    if (value.is_object()) std::ranges::shuffle(members, random);
    pending.emplace_back(value.is_object() ? "}" : "]");
    for (std::size_t index = members.size(); index-- > 0;) {
      pending.emplace_back(members[index].second);
      if (value.is_object()) pending.emplace_back('"' + members[index].first + '"' + space() + ":");
      if (index > 0) pending.emplace_back(",");
    }
    pending.emplace_back(value.is_object() ? "{" : "[");
  }
  return text;
}

core::Recorded any_recording() {
  core::Recorded recorded{.clock_mhz = any_between(200, 2000),
                          .conditions = {.thermal_margin_c = any_between(-9, 9), .reasons = 4}};
  recorded.settings.on_battery = *rc::gen::arbitrary<bool>();
  if (*rc::gen::arbitrary<bool>()) return recorded;
  recorded.steps = {.pattern = {R"(a "kernel"<\>)", 2, 7},
                    .count = 5,
                    .seconds = any_between(1, 2) / 3,
                    .idle_seconds = 0.1,
                    .work_seconds = {1, 2, 3, any_between(0, 4)},
                    .same_work = *rc::gen::arbitrary<bool>()};
  if (*rc::gen::arbitrary<bool>()) recorded.steps->uneven = {1, 2, 3, true};
  return recorded;
}

RC_GTEST_PROP(RecordedTrace, IsReadAsItWasSaved, ()) {
  core::Trace trace = trace_in(recent_trace);
  const core::Recorded recorded = any_recording();
  trace.gpus.at(1).recorded = recorded;
  const core::Trace with_shapes = trace_in(recorded_trace_json(trace, recent_trace));
  RC_ASSERT(lines_of(with_shapes) == lines_of(trace));
  RC_ASSERT(flat_object_of(with_shapes.gpus.at(1).recorded.value()) == flat_object_of(recorded));

  trace.host.clear();
  trace.gpus.at(1).events.front().external_id = 0;
  const core::Trace own = trace_in(recorded_trace_json(trace, ""));
  RC_ASSERT(lines_of(own) == lines_of(trace));
  RC_ASSERT(own.format == core::TraceFormat::truepeak && own.rank == 2 && own.world_size == 4);
  RC_ASSERT(own.gpus.at(1).recorded.value().steps.has_value() == recorded.steps.has_value());
}

TEST(RecordedTrace, RefusesDamagedFigures) {
  for (const char* figures :
       {R"("steps": "3", "step_seconds": "0")", R"("steps": "-1")", R"("clock_mhz": "0")", R"("power_w": "nan")",
        R"("steps": 3, "step_seconds": 1, "idle_seconds": 2)", R"("others_inside_kernels": "1e300")"}) {
    const std::string text =
        fmt::format(R"({{"truepeakRecorded": [{{{}}}], "traceEvents": {}}})", figures, one_kernel("k"));
    EXPECT_THAT(refusal_of_json(text), HasSubstr("in its truepeakRecorded is damaged")) << figures;
  }
}

TEST(PytorchTrace, GivesEveryFieldOfARecentTrace) {
  const core::Trace trace = trace_in(recent_trace);
  EXPECT_THAT(
      lines_of(trace),
      ElementsAre("ProfilerStep#3 7000500+90001 thread 0 id 0 seq -1", "aten::cat 7010000+9000 thread 1 id 5 seq 0",
                  "TensorList [] [] [[2, 3], [4, 3]] =", "Scalar [] [] [] =0",
                  "float [6, 3] [1, 6] [] =", "cuLaunchKernel 7012000+2000 thread 1 id 61 seq -1",
                  "caf\u00e9 \U0001F600 \"a\" 7001000+1000 thread 0 id 0 seq -1",
                  "Buffer Flush 7002000+1000 thread 2 id 0 seq -1", "GPU 1 NVIDIA H200 132 9.0 150109880320",
                  "cat<4> 7020250+0 stream 7 ids 61 5 [3, 2, 1] 0 B",
                  "Memcpy PtoP (Device -> Device) 7030000+4000 stream 20 ids 0 0 [0, 0, 0] 4096 B"));
  EXPECT_THAT(host_kinds_of(trace),
              ElementsAre(HostEventKind::annotation, HostEventKind::operation, HostEventKind::cuda_call,
                          HostEventKind::python, HostEventKind::overhead));
  EXPECT_EQ(trace.gpus.at(1).events[1].kind, GpuEventKind::copy_to_peer);
  EXPECT_EQ(trace.rank, 2);
  EXPECT_EQ(trace.world_size, 4);
}

TEST(PytorchTrace, KnowsTheSpellingsOf2021) {
  const core::Trace trace = trace_in(trace_of_2021);
  EXPECT_THAT(lines_of(trace),
              testing::IsSupersetOf(
                  {"MmBackward 1623142623460020000+9000 thread 0 id 3 seq -1a.py(1): f;b.py(2): g",
                   " [8, 4] [] [] =", "GPU 0 Tesla T4 40 7.5 0",
                   "Memcpy HtoD (Pageable -> Device) 1623142623460031000+5000 stream 14 ids 40 3 [0, 0, 0] 64 B"}));
  EXPECT_THAT(host_kinds_of(trace), ElementsAre(HostEventKind::annotation, HostEventKind::annotation,
                                                HostEventKind::operation, HostEventKind::cuda_call));
  EXPECT_EQ(trace.gpus.at(0).events[0].kind, GpuEventKind::copy_to_device);
  EXPECT_TRUE(trace.gpus.at(0).events[0].pageable);
  EXPECT_EQ(trace.rank, std::nullopt);
}

TEST(PytorchTrace, StoresEqualTextsAndArgumentsOnce) {
  std::string events = one_kernel("k").substr(1);
  for (const char* sizes : {"[[1, 23]]", "[[12, 3]]", "[ [1,23] ]"})
    events.insert(
        0, fmt::format(R"({{"ph": "X", "cat": "cpu_op", "name": "aten::t", "args": {{"Input Dims": {}}}}},)", sizes));
  const core::Trace trace = trace_in("[" + events);
  EXPECT_THAT(trace.texts, ElementsAre("", "aten::t", "k"));
  EXPECT_EQ(trace.arguments.size(), 3);
  EXPECT_EQ(trace.host.at(0).arguments, trace.host.at(2).arguments);
}

TEST(PytorchTrace, KeepsEveryNanosecond) {
  EXPECT_EQ(from_microseconds("1623142623460001.007"), 1623142623460001007);
  EXPECT_EQ(from_microseconds("2.99999999"), 3000);
  EXPECT_EQ(from_microseconds("1.5e3"), 1500000);
  EXPECT_EQ(from_microseconds("-2.5"), -2500);
  EXPECT_EQ(from_microseconds("18446744073709551"), 0);
}

TEST(PytorchTrace, IsReadWhereItIsNotQuiteJson) {
  const std::pair<std::string, std::string> names[] = {
      {R"(C:\users\torch\nn\functional.py)", "C:/users/torch/nn/functional.py"},
      {R"(a\\b \ud800 \udc00)", "a\\b /ud800 /udc00"},
      {"two\nlines\x01", "two lines "},
      {"caf\xe9.", "caf\uFFFD."},
      {R"({"device": "cpu", "dtype": "float32"}(12): run)", "{'device': 'cpu', 'dtype': 'float32'}(12): run"}};
  for (const auto& [written, read] : names) {
    for (const std::size_t piece : {1U, 7U, 999U}) EXPECT_EQ(trace_in(one_kernel(written), piece).texts.at(1), read);
  }
  for (const char* value : {"inf", "-inf", "nan", "-nan(ind)", "NaN", "Infinity", "", "null", "[1,]", R"("a "b" c")"}) {
    const std::string rest = fmt::format(R"("args": {{"speed": {}, "bytes": 8}}, "ts": 5)", value);
    EXPECT_EQ(trace_in(one_kernel("k", rest), 3).gpus.at(0).events.at(0).bytes, 8) << value;
  }
  EXPECT_EQ(lines_of(trace_in("\xEF\xBB\xBF" + recent_trace)), lines_of(trace_in(recent_trace)));
}

TEST(PytorchTrace, KeepsWorkWithAbsurdTimesButGivesItNoLength) {
  std::vector<std::string> kernels;
  for (const char* times : {R"("ts": 9e8, "dur": 2)", R"("ts": 0, "dur": 9e8)", R"("ts": 4e15, "dur": 1)",
                            R"("ts": 900000005, "dur": -3)", R"("ts": 900000006, "dur": 1e15)"})
    kernels.push_back(fmt::format(R"({{"ph": "X", "cat": "kernel", {}}})", times));
  std::vector<std::pair<core::Nanoseconds, core::Nanoseconds>> times;
  const core::Trace trace = trace_in(fmt::format("[{}]", fmt::join(kernels, ",")));
  for (const core::GpuEvent& event : trace.gpus.at(0).events)
    times.emplace_back(event.start - 900'000'000'000, event.end - event.start);
  using testing::Pair;
  EXPECT_THAT(times, ElementsAre(Pair(0, 2000), Pair(2000, 0), Pair(2000, 0), Pair(5000, 0), Pair(6000, 0)));
}

TEST(PytorchTrace, IsRefusedWithTheReason) {
  EXPECT_THAT(refusal_of_json(R"({"traceEvents": []})"), AllOf(HasSubstr("no GPU events"), HasSubstr("Activity.CUDA")));
  EXPECT_THAT(refusal_of_json(R"([{"name": "a"}, 1])"), HasSubstr("not a profiler's trace"));
  EXPECT_THAT(refusal_of_json(R"({"schema": 1, "kind": "run"})"), HasSubstr("truepeak report"));
  EXPECT_THAT(refusal_of_json(R"([{"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel"}])"), HasSubstr("AMD"));
  EXPECT_THAT(refusal_of_json(R"({"a": 1 2})"), HasSubstr("broken near byte 8"));
  EXPECT_THAT(refusal_of_json(std::string(100'000, '[')), HasSubstr("nested over 64"));
  EXPECT_THAT(refusal_of([] { read_pytorch_json([] { return std::string(9 << 20, '1'); }); }),
              HasSubstr("over 16 MiB"));
}

TEST(PytorchTrace, IsCutShortWhereverItIsCut) {
  for (std::size_t length = 1; length < recent_trace.size(); ++length)
    ASSERT_THAT(refusal_of_json(recent_trace.substr(0, length)), HasSubstr("cut short")) << length;
}

RC_GTEST_PROP(PytorchTrace, IsTheSameInAnyOrderOfKeysWithAnySpacesAndBlocks, (unsigned seed, bool is_old)) {
  const std::string& text = is_old ? trace_of_2021 : recent_trace;
  std::mt19937 random(seed);
  const std::string again = rewritten(nlohmann::json::parse(text), random);
  RC_ASSERT(lines_of(trace_in(again, 20 + random() % 300)) == lines_of(trace_in(text)));
}

TEST_F(TraceFiles, AreRefusedAboveTheLimitOfSize) {
  const std::filesystem::path file = saved("a.json", recent_trace);
  EXPECT_EQ(read_trace(file, recent_trace.size()).file, "a.json");
  EXPECT_THAT(refusal_of([&] { read_trace(file, recent_trace.size() - 1); }), HasSubstr("a.json': it holds over"));
  // Its size is known only by reading it, as a gzipped file's is.
  EXPECT_THAT(refusal_of([] { read_trace("/dev/zero", 1000); }), HasSubstr("it holds over"));
}

TEST_F(TraceFiles, OfAFolderComeInTheOrderOfTheirNumbers) {
  saved("README.md", R"(These have "traceEvents".)");
  saved("result.json", R"({"schema": 1, "kind": "profile"})");
  EXPECT_THAT(refusal_of([&] { trace_files_in(folder()); }), HasSubstr("holds no trace"));
  const std::vector ranks{saved("rank2.json", recent_trace), saved("rank03.json", ""),
                          saved("rank10", one_kernel("k"))};
  EXPECT_EQ(trace_files_in(folder()), ranks);
}

}  // namespace
}  // namespace truepeak::formats::trace
