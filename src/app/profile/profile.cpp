#include "app/profile/profile.hpp"

#include <fmt/format.h>

#include <csignal>
#include <random>
#include <thread>

#include "app/profile/windows.hpp"
#include "app/watch/watch.hpp"
#include "backends/cuda/cuda_backend.hpp"
#include "platform/child.hpp"
#include "platform/system.hpp"

namespace truepeak::app {
namespace {

constexpr double seconds_to_end = 10;

// It lies beside the program in a build's folder, and under libexec in every package.
std::filesystem::path recorder_library() {
  const std::filesystem::path folder = platform::program_file().parent_path();
  const char* name = "libtruepeak-recorder.so";
  std::error_code unreadable;
  if (std::filesystem::exists(folder / name, unreadable)) return folder / name;
  std::filesystem::path installed = folder.parent_path() / "libexec" / "truepeak" / name;
  // A lone copy in /tmp/x must not hand the program what anyone may have put into /tmp.
  if (folder.filename() == "bin" && std::filesystem::exists(installed, unreadable)) return installed;
  throw core::Error(fmt::format("{} is missing", name), "install one of truepeak's packages, which all hold it");
}

std::map<std::string, std::string> recorder_environment(const std::string& socket) {
  if (platform::environment(recorder::injection_variable))
    throw core::Error(fmt::format("{} is set already, so another tool is watching", recorder::injection_variable),
                      "run the command under one tool at a time");
  std::string folders;
  for (const auto& folder : cuda::folders_with_cupti()) folders += folder.string() + ":";
  return {{recorder::injection_variable, recorder_library().string()},
          {recorder::socket_variable, socket},
          {recorder::folders_variable, folders}};
}

// A wrapper script may not pass a signal on, so those that use the GPU get it too.
void stop_command(const platform::Child& child, Recorders& recorders, const std::atomic<bool>& ended) {
  const auto all_ended = [&] {
    for (RecordedProcess& process : recorders.processes) process.receive();
    return ended && std::ranges::none_of(recorders.processes, &RecordedProcess::line);
  };
  for (const int number : {SIGTERM, platform::kill_signal}) {
    child.signal(number);
    for (const RecordedProcess& process : recorders.processes) process.signal(number, child.id());
    for (const measure::Stopwatch since; since.seconds() < seconds_to_end;) {
      if (all_ended()) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
}

core::Error unrecorded(const std::string& why, const std::string& help) {
  return core::Error(why + "; the command runs unrecorded", help);
}

}  // namespace

RecordedEnding record_command(const RecordRequest& request, const RecordObserver& observer) {
  if (platform::on_windows)
    throw core::BadInput("a command can be recorded only on Linux, or under WSL",
                         "record a trace instead; `truepeak profile --help` shows how");
  std::random_device random;
  const std::string socket = fmt::format("truepeak-{:x}{:x}", random(), random());
  std::map<std::string, std::string> environment;
  try {
    environment = recorder_environment(socket);
  } catch (const core::Error& error) {
    observer.warn(unrecorded(error.what(), error.help()));
  }
  platform::Child child(request.command, environment, platform::Child::Outlives::us);
  std::optional<platform::LocalSocket> listener;
  try {
    if (!environment.empty()) listener = platform::LocalSocket::listen_at(socket);
  } catch (const std::system_error& error) {
    observer.warn(unrecorded("cannot open a local socket: " + error.code().message(), ""));
  }
  start_command(child, request.command, false);

  std::atomic<bool> ended = false;
  bool stopped = false;
  std::jthread recording([&] {
    try {
      if (!listener) return;
      Recorders recorders(*std::move(listener), ended);
      auto recorded = record_windows(recorders, request.after.value_or(0), observer);
      recorders.dismiss();
      if (!recorded) return;
      observer.report(*std::move(recorded));
      stopped = request.stop && !ended;
      if (stopped) stop_command(child, recorders, ended);
    } catch (const core::Error& error) {
      observer.warn(error);
    } catch (const std::exception& error) {
      observer.warn(core::Error(error.what(), "this is a bug in truepeak; please report it"));
    }
  });
  const platform::Ending ending = child.wait();
  ended = true;
  recording.join();
  // A crash just before our signal must not pass for a stop.
  const int signal = ending.signal.value_or(SIGTERM);
  return {ending.status, ending.signal, stopped && (signal == SIGTERM || signal == platform::kill_signal)};
}

}  // namespace truepeak::app
