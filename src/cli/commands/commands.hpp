#pragma once

// The commands that are too long for program.cpp. All of them throw BadInput before they write anything.

#include "cli/output/output.hpp"

namespace truepeak::cli {

enum class Status {
  done = 0,
  found = 1,
  bad_input = 2,
  unusable = 3,
  write_failed = 4,
  internal_error = 70,
  out_of_memory = 71,
  // As with `env` and `timeout`, these three tell our failures from those of a watched command.
  watch_failed = 125,
  not_executable = 126,
  not_found = 127,
  interrupted = 130
};

inline Status status_of_writing(bool written) { return written ? Status::done : Status::write_failed; }

Status execute(const ProfileCommand& command, const Options& options);
Status execute(const CompareCommand& command, const Options& options);
Status execute(const ReportCommand& command, const Options& options);

// These run the command, report, and return the status to exit with. If a signal ended the command, they end this
// process too. They throw CannotStart, or what the caller must turn into `watch_failed`.
int run_under_watch(app::WatchRequest request, const Options& options);
int run_under_profile(const ProfileCommand& command, const Options& options);

}  // namespace truepeak::cli
