#include "cli/watch_command.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/run_output.hpp"
#include "formats/pasted/pasted.hpp"
#include "platform/child.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::cli {

int run_under_watch(const WatchCommand& command, const Options& options) try {
  const Destinations& destinations = options.destinations;
  if (takes_standard_output(destinations))
    throw core::BadInput("standard output belongs to the watched command", "give a file instead of -");
  const RunOutput output(options);
  const bool saves_shapes = destinations.contains(Format::shapes);
  app::WatchRequest request = command.request;
  if (saves_shapes) request.read_log = formats::read_pasted;
  const auto [run, signal] =
      output.noting_failure<core::WatchRun>([&] { return app::watch_command(request, print_warning); });

  const Saved saved = output.save({run});
  std::string text = run.devices.empty() ? "" : "\n" + report::render(run, {use_colour(stderr), command.verbose});
  if (saves_shapes && saved.written && !run.command->multiplies->empty()) {
    text += report::wrap(
        fmt::format("`truepeak gemm --shapes {}` measures the multiplies.", output.first_path(Format::shapes, run)));
  }
  to_stderr(text);
  for (const core::Error& warning : saved.warnings) print_warning(warning);
  if (signal) platform::end_by_signal(*signal);
  // The command's own failure is the greater news.
  return (saved.written && !saved.older_json_stays) || run.command->status != 0 ? run.command->status : watch_failed;
} catch (const app::CannotStart& error) {
  print_error(error);
  return error.missing ? not_found : not_executable;
}

}  // namespace truepeak::cli
