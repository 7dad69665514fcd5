#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/output/console.hpp"
#include "cli/output/run_output.hpp"
#include "formats/pasted/pasted.hpp"
#include "platform/child.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::cli {

int run_under_watch(app::WatchRequest request, const Options& options) {
  const Destinations& destinations = options.destinations;
  const RunOutput output(options);
  if (destinations.contains(Format::shapes)) request.read_log = formats::read_pasted;
  const auto [run, signal] =
      output.noting_failure<core::WatchRun>([&] { return app::watch_command(request, print_warning); });

  const Saved saved = output.save({run});
  std::string text = run.devices.empty() ? "" : "\n" + report::render(run, {use_colour(stderr), options.verbose});
  if (saved.written && !multiplies_of(run).empty()) {
    text += report::wrap(
        fmt::format("`truepeak gemm --shapes {}` measures the multiplies.", output.first_path(Format::shapes, run)));
  }
  to_stderr(text);
  for (const core::Error& warning : saved.warnings) print_warning(warning);
  if (signal) platform::end_by_signal(*signal);
  // The command's own failure matters more than ours.
  const int status = run.command.value().status;
  return (saved.written && !saved.older_json_stays) || status != 0 ? status : static_cast<int>(Status::watch_failed);
}

}  // namespace truepeak::cli
