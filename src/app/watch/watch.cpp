#include "app/watch/watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <system_error>

#include "app/watch/gpu_watcher.hpp"
#include "core/subjects/watch/command_names.hpp"
#include "core/subjects/watch/diagnosis.hpp"
#include "platform/child.hpp"

namespace truepeak::app {
namespace {

std::vector<core::Device> gpus_to_watch(const DeviceRequest& request) {
  if (!request.names.empty()) {
    DeviceChoice choice = choose_devices(request);
    if (choice.cpu) throw core::BadInput("`truepeak watch` watches GPUs, not the CPU");
    return std::move(choice.gpus);
  }
  auto gpus = visible_gpus();
  if (gpus.empty()) throw core::DeviceUnusable("no NVIDIA GPU was found");
  return gpus;
}

class Watchers {
 public:
  Watchers(const std::vector<core::Device>& gpus, WatchPlan plan) {
    for (const core::Device& gpu : gpus) watchers_.emplace_back(gpu, plan);
    if (std::ranges::none_of(watchers_, &GpuWatcher::has_telemetry)) {
      throw core::DeviceUnusable(telemetry::why_unread(gpus.front()),
                                 gpus.front().gpu.value().integrated
                                     ? "a container needs `--runtime nvidia`, and access to the host's /sys"
                                     : "NVML comes with the driver; a container needs `--gpus all`");
    }
    since_ = {};
    for (GpuWatcher& watcher : watchers_) watcher.start(since_);
  }

  [[nodiscard]] double seconds() const { return since_.seconds(); }

  void finish(core::WatchRun& run) {
    const double watched_seconds = seconds();
    for (GpuWatcher& watcher : watchers_) watcher.stop();
    for (GpuWatcher& watcher : watchers_) {
      core::WatchedGpu& gpu = run.devices.emplace_back(watcher.finish());
      gpu.seconds = watched_seconds;
      run.complete = run.complete && !gpu.error;
    }
    if (const auto version = telemetry::driver_version()) run.libraries["driver"] = *version;
  }

 private:
  measure::Stopwatch since_;
  std::list<GpuWatcher> watchers_;
};

}  // namespace

void start_command(platform::Child& child, const std::vector<std::string>& words, bool show_any_name) try {
  child.start();
} catch (const std::system_error& error) {
  const std::string& typed = words.front();
  auto name = core::program_name(typed);
  if (show_any_name || (name && typed == "./" + *name)) name = typed;
  throw CannotStart(
      fmt::format("cannot run {}: {}", name ? "'" + *name + "'" : "the command", error.code().message()),
      name ? "" : "give the program and its arguments as separate words, and put `env` before any NAME=VALUE",
      error.code() == std::errc::no_such_file_or_directory);
}

WatchedEnding watch_command(const WatchRequest& request, const std::function<void(const core::Error&)>& warn) {
  std::optional<ShapeLog> log;
  if (request.read_log) log.emplace(request.read_log);
  platform::Child child(request.command, log ? log->environment() : std::map<std::string, std::string>{},
                        platform::Child::Outlives::nobody);
  core::WatchRun run{new_run_info()};
  std::optional<Watchers> watchers;
  try {
    watchers.emplace(gpus_to_watch(request.devices), WatchPlan{.of_command = true, .probe = request.probe});
  } catch (const core::DeviceUnusable& error) {
    if (!request.devices.names.empty()) throw;
    warn(core::Error(fmt::format("{}; the command runs unwatched", error.what()), error.help()));
    run.notes.push_back(fmt::format("Nothing was watched: {}.", error.what()));
    run.complete = false;
  }
  start_command(child, request.command, request.full_command);
  if (log) log->start();
  const platform::Ending ending = child.wait();
  if (watchers) watchers->finish(run);
  core::WatchedCommand command{request.command, ending.status};
  if (!request.full_command) command = core::with_names_only(command);
  if (log) command.multiplies = log->finish(run.notes);
  run.command = std::move(command);
  core::explain_watch(run);
  return {std::move(run), ending.signal};
}

Outcome<core::WatchRun> watch_for_a_while(const WatchRequest& request, const Observer& observer) {
  constexpr std::size_t steps = 100;
  const double duration = request.duration.value();
  Outcome<core::WatchRun> outcome{{new_run_info()}};
  Watchers watchers(gpus_to_watch(request.devices), {.probe = request.probe});
  // NOLINTNEXTLINE(bugprone-float-loop-counter): it is read from a clock
  for (double done = 0; done < duration && !observer.interrupted(); done = watchers.seconds()) {
    observer.on_step(fmt::format("watching, {:.0f} s to go", duration - done),
                     static_cast<std::size_t>(steps * done / duration), steps);
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(0.1, duration - done)));
  }
  watchers.finish(outcome.run);
  if (observer.interrupted()) outcome.run.complete = false;
  for (const core::WatchedGpu& gpu : outcome.run.devices) {
    if (gpu.error)
      outcome.unmet.emplace_back(
          fmt::format("GPU {} cannot be watched: {}", gpu.device.gpu.value().ordinal, *gpu.error));
  }
  core::explain_watch(outcome.run);
  return outcome;
}

}  // namespace truepeak::app
