#include "app/profile/process_traces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/subjects/step/timing/excerpts.hpp"

namespace truepeak::app {
namespace {

// Of a program that is taken as a whole, a process with less of the most kernels is left out.
constexpr double negligible_process = 0.01;

using TimedGpus = std::vector<const TimedGpu*>;  // of one process

bool holds_steps(core::Trace& trace, const TimedGpus& gpus) {
  return std::ranges::all_of(gpus, [&](const TimedGpu* gpu) {
    core::TracedGpu& traced = trace.gpus[gpu->number];
    std::ranges::stable_sort(traced.events, {}, &core::GpuEvent::start);
    return !gpu->steps_in(trace, traced).empty();
  });
}

std::optional<core::Trace> pytorchs_trace(RecordedProcess& process, const TimedGpus& gpus,
                                          const RecordObserver& observer) try {
  if (process.pytorch_json.empty()) return std::nullopt;
  core::Trace trace = observer.read_pytorch_json(process.pytorch_json);
  std::erase_if(trace.gpus,
                [&](const auto& each) { return std::ranges::count(gpus, each.first, &TimedGpu::number) == 0; });
  if (holds_steps(trace, gpus)) return trace;
  process.why_no_shapes = "the program did other work while PyTorch's profiler ran";
  return std::nullopt;
} catch (const core::BadInput& error) {
  process.why_no_shapes = fmt::format("PyTorch's trace could not be read ({})", error.what());
  return std::nullopt;
}

// The launches, or else a few of the steps that were timed.
core::Trace own_trace(const core::Trace& all, const TimedGpus& gpus) {
  core::Trace trace{.format = all.format, .texts = all.texts, .host = core::outermost_calls(all.host)};
  for (const TimedGpu* gpu : gpus) trace.gpus[gpu->number] = core::launched_part(all, gpu->traced());
  if (holds_steps(trace, gpus)) return trace;
  trace.host.clear();
  for (const TimedGpu* gpu : gpus) trace.gpus[gpu->number] = gpu->few_steps;
  return trace;
}

void add_timing(const TimedGpu& gpu, core::Trace& trace, std::vector<std::string>& notes) {
  core::TracedGpu& traced = trace.gpus.at(gpu.number);
  if (gpu.has_sped_up(trace, traced)) {
    notes.emplace_back(
        "The program sped up after its steps were timed, so this report rests on the last few alone. Give --after to "
        "skip its warm-up.");
    return;
  }
  traced.recorded.emplace(gpu.recorded).steps = without_tracing(gpu.steps, gpu.measured());
  if (!gpu.measured() && needs_a_pause(gpu.steps))
    notes.emplace_back(
        "The steps could not be timed again without tracing, so their time may be up to a fifth too long.");
}

}  // namespace

ProcessTrace trace_of(RecordedProcess& process, const std::deque<TimedGpu>& all, const RecordObserver& observer,
                      std::vector<std::string>& notes) {
  TimedGpus gpus;
  for (const TimedGpu& gpu : all)
    if (gpu.process == &process) gpus.push_back(&gpu);
  auto from_pytorch = pytorchs_trace(process, gpus, observer);
  ProcessTrace result = from_pytorch ? ProcessTrace{*std::move(from_pytorch), std::move(process.pytorch_json)}
                                     : ProcessTrace{own_trace(process.trace(), gpus)};
  if (!result.trace.rank) {
    result.trace.rank = process.trace().rank;
    result.trace.world_size = process.trace().world_size;
  }
  for (const TimedGpu* gpu : gpus) add_timing(*gpu, result.trace, notes);
  if (process.problem) return result;
  if (!process.why_no_shapes.empty()) {
    notes.push_back(fmt::format("No shapes were recorded, because {}.", process.why_no_shapes));
  } else if (result.pytorch_json.empty() && process.line() == nullptr) {
    notes.emplace_back("The program ended before its steps were recorded in detail. Let it run for 10 s longer.");
  }
  return result;
}

Recording as_a_whole(Recorders& recorders) {
  std::uint64_t most = 0;
  for (const RecordedProcess& process : recorders.processes) most = std::max(most, process.kernels);
  Recording recording{.notes = {recorders.command_ended()
                                    ? "The program ended without repeating a step for long, so its work on the GPU "
                                      "is taken as one step. That includes any loading and compiling."
                                    : "The program does not repeat a step, so its latest work is taken as one. If the "
                                      "steps begin later, give --after."}};
  for (RecordedProcess& process : recorders.processes) {
    if (process.problem || static_cast<double>(process.kernels) < negligible_process * static_cast<double>(most))
      continue;
    core::Trace trace = process.trace();
    std::erase_if(trace.gpus, [](const auto& each) { return each.second.events.empty(); });
    for (auto& [number, gpu] : trace.gpus) gpu.recorded.emplace();
    if (!trace.gpus.empty()) recording.processes.push_back({std::move(trace)});
  }
  return recording;
}

}  // namespace truepeak::app
