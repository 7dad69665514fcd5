#pragma once

// Plays a made-up program on a made-up GPU, and gives the trace that a profiler would have recorded.

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/evidence/trace.hpp"
#include "query/profile.hpp"

namespace truepeak::core {

inline TracedArgument tensor_of(std::vector<std::int64_t> sizes, std::string type = "c10::BFloat16") {
  std::vector<std::int64_t> strides(sizes.size(), 1);
  for (std::size_t i = sizes.size(); i-- > 1;) strides[i - 1] = strides[i] * sizes[i];
  return {.type = std::move(type), .sizes = std::move(sizes), .strides = std::move(strides)};
}

inline TracedArgument scalars_of(std::string value) { return {.type = "ScalarList", .value = std::move(value)}; }

// Times are in microseconds.
class TracedProgram {
 public:
  static constexpr std::uint32_t main_stream = 7;

  explicit TracedProgram(std::string board = "NVIDIA H200") { trace_.gpus[0].name = std::move(board); }

  void launch(const std::string& operation, TracedArguments arguments, const std::string& kernel, double length,
              std::uint32_t stream = main_stream) {
    const Nanoseconds start = host_;
    host_ += in_nanoseconds(launch_cost);
    const std::uint32_t call = add_call("cudaLaunchKernel", host_ - 2000, host_);
    HostEvent event{.start = start, .end = host_, .name = text(operation)};
    if (!arguments.empty()) {
      event.arguments = static_cast<std::uint32_t>(trace_.arguments.size());
      trace_.arguments.push_back(std::move(arguments));
    }
    trace_.host.push_back(event);
    run({.name = text(kernel), .stream = stream, .correlation = call, .grid = {132, 1, 1}}, length);
  }

  void multiply(std::int64_t m, std::int64_t n, std::int64_t k, double length,
                const std::string& kernel = "nvjet_tst_128x256") {
    TracedArgument weights = tensor_of({k, n});
    weights.strides = {1, k};
    launch("aten::mm", {tensor_of({m, k}), weights}, kernel, length);
  }

  void pointwise(const std::string& operation, std::int64_t elements, double length) {
    launch(operation, {tensor_of({elements})}, "void at::native::vectorized_elementwise_kernel<4>(int)", length);
  }

  void replay_graph(const std::vector<std::pair<std::string, double>>& kernels) {
    const std::uint32_t call = add_call("cudaGraphLaunch", host_, host_ + 10'000);
    host_ += 10'000;
    for (const auto& [name, length] : kernels)
      run({.name = text(name), .stream = main_stream, .correlation = call, .grid = {132, 1, 1}}, length);
  }

  // From pageable memory, so the host waits for it.
  void upload(std::uint64_t bytes, double length) {
    const Nanoseconds start = host_;
    run({.bytes = bytes,
         .name = text("Memcpy HtoD"),
         .stream = main_stream,
         .correlation = calls_ + 1,
         .kind = GpuEventKind::copy_to_device,
         .pageable = true},
        length);
    host_ = free_[main_stream];
    add_call("cudaMemcpyAsync", start, host_);
  }

  void synchronize() {
    const Nanoseconds start = host_;
    for (const auto& [stream, free] : free_) host_ = std::max(host_, free);
    add_call("cudaDeviceSynchronize", start, host_);
  }

  void make_wait(std::uint32_t stream, std::uint32_t for_stream) {
    free_[stream] = std::max(free_[stream], free_[for_stream]);
  }
  void sleep(double length) { host_ += in_nanoseconds(length); }

  template <typename Body>
  void range(const std::string& name, Body body, HostEventKind kind = HostEventKind::annotation) {
    const Nanoseconds start = host_++;
    body();
    trace_.host.push_back({.start = start, .end = ++host_, .name = text(name), .kind = kind});
  }

  template <typename Body>
  TracedProgram& steps(int count, Body body, bool marked = true) {
    for (int step = 0; step < count; ++step) range(marked ? "ProfilerStep#" + std::to_string(step) : "loop", body);
    return *this;
  }

  [[nodiscard]] Trace& trace() { return trace_; }

  double launch_cost = 10;

 private:
  static Nanoseconds in_nanoseconds(double length) { return static_cast<Nanoseconds>(length * 1000); }

  TextId text(const std::string& name) {
    const auto found = std::ranges::find(trace_.texts, name) - trace_.texts.begin();
    if (std::cmp_equal(found, trace_.texts.size())) trace_.texts.push_back(name);
    return static_cast<TextId>(found);
  }

  std::uint32_t add_call(const std::string& name, Nanoseconds start, Nanoseconds end) {
    trace_.host.push_back(
        {.start = start, .end = end, .name = text(name), .id = ++calls_, .kind = HostEventKind::cuda_call});
    return calls_;
  }

  void run(GpuEvent event, double length) {
    event.start = std::max(host_ + 3000, free_[event.stream] + 1000);
    free_[event.stream] = event.end = event.start + in_nanoseconds(length);
    trace_.gpus[0].events.push_back(event);
  }

  Trace trace_{.file = "made.json"};
  Nanoseconds host_ = 1'000'000;
  std::map<std::uint32_t, Nanoseconds> free_;
  std::uint32_t calls_ = 0;
};

inline Profile profile_of(const std::vector<Trace>& traces, const query::ProfileRequest& request = {}) {
  query::Profiler profiler(request);
  for (const Trace& trace : traces) profiler.add(trace);
  return std::move(profiler).finish();
}

inline ProfiledStep step_of(TracedProgram& program, const query::ProfileRequest& request = {}) {
  return profile_of({program.trace()}, request).devices.at(0).step;
}

// In microseconds.
inline double lost_to(const ProfiledStep& step, Cause cause) {
  double seconds = 0;
  for (const Step& each : step.ledger.steps) seconds += each.cause == cause ? each.to - each.from : 0;
  return seconds * 1e6;
}

inline const Fix* fix_of(const ProfiledStep& step, Change change) {
  const auto fix = std::ranges::find(step.fixes, change, &Fix::change);
  return fix == step.fixes.end() ? nullptr : &*fix;
}

}  // namespace truepeak::core
