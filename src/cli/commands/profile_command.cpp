#include "cli/commands/commands.hpp"
#include "cli/input/input.hpp"
#include "cli/output/console.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::cli {

Status execute(const ProfileCommand& command, const Options& options) {
  const Output output(options);
  const core::Profile profile = profile_of_traces(command.traces, command.request);
  const report::Style style{use_colour(), options.verbose};
  return status_of_writing(output.write([&] { return report::render(profile, style); }, renderers_of(profile)));
}

}  // namespace truepeak::cli
