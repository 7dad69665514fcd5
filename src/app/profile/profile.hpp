#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.hpp"
#include "core/evidence/trace.hpp"

namespace truepeak::app {

struct RecordRequest {
  std::vector<std::string> command;
  std::optional<double> after;  // seconds in which nothing is recorded
  bool stop = false;            // the command, once it has been reported on
};

struct ProcessTrace {
  core::Trace trace;
  std::string pytorch_json;  // that it was read from, if it is PyTorch's
};

struct Recording {
  std::vector<ProcessTrace> processes;  // never empty
  std::vector<std::string> notes;
};

// These are called on another thread, while the command runs.
struct RecordObserver {
  std::function<void(const std::string&)> tell;  // the progress
  std::function<void(const core::Error&)> warn;
  std::function<core::Trace(const std::string&)> read_pytorch_json;  // throws BadInput
  std::function<void(Recording)> report;                             // at most once
};

struct RecordedEnding {
  int status = 0;
  std::optional<int> signal;
  bool stopped = false;  // by us
};

// Runs the command to its end, whatever becomes of the recording. Throws BadInput or CannotStart, but only before the
// command runs.
RecordedEnding record_command(const RecordRequest& request, const RecordObserver& observer);

}  // namespace truepeak::app
