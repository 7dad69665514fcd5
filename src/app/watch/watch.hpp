#pragma once

#include "app/checkup/outcome.hpp"
#include "app/watch/shape_log.hpp"
#include "core/records/watched.hpp"
#include "platform/child.hpp"

namespace truepeak::app {

struct WatchRequest {
  std::vector<std::string> command;
  std::optional<double> duration;  // instead of a command
  DeviceRequest devices;           // none: all that are visible
  bool probe = false;
  LogReader read_log;         // set it to collect the command's multiplies
  bool full_command = false;  // keep all its words, which may hold secrets
};

// The command does not exist, or cannot be executed.
class CannotStart : public core::Error {
 public:
  CannotStart(const std::string& message, const std::string& help, bool is_missing)
      : core::Error(message, help), missing(is_missing) {}

  bool missing;
};

// Throws CannotStart. Its message leaves out a first word that may be a secret, unless `show_any_name` is set.
void start_command(platform::Child& child, const std::vector<std::string>& words, bool show_any_name);

struct WatchedEnding {
  core::WatchRun run;
  std::optional<int> signal;  // that ended the command
};

// Runs the command even if there is no GPU to watch, and then warns at once. Throws BadInput, DeviceUnusable or
// CannotStart, but only before the command runs.
WatchedEnding watch_command(const WatchRequest& request, const std::function<void(const core::Error&)>& warn);

// Throws BadInput or DeviceUnusable, but only before it watches.
Outcome<core::WatchRun> watch_for_a_while(const WatchRequest& request, const Observer& observer);

}  // namespace truepeak::app
