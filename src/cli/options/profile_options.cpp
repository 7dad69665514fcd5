#include "cli/options/subcommand.hpp"

namespace truepeak::cli {
namespace {

constexpr Quantity wait_before_recording{"--after", core::Dimension::time, 0, 7 * 24 * 3600,
                                         "give a time of up to a week, as in 90 or 5min"};

void check_profile(const ProfileCommand& profile, const Destinations& destinations) {
  const app::RecordRequest& recording = profile.recording;
  if (!recording.command.empty() && !profile.traces.empty())
    throw core::BadInput("there are words before -- that are not flags of profile",
                         "give either traces, or a command that goes last, after --");
  if (recording.command.empty() && (recording.stop || recording.after || destinations.contains(Format::trace)))
    throw core::BadInput("--stop, --after and --save-trace need a command",
                         "it goes last, as in `truepeak profile --stop -- python train.py`");
}

}  // namespace

void add_profile(CLI::App& program, Options& options, const Words& recorded_command) {
  const Subcommand command(program, options, "profile", "Explain a program's step, and say what each fix would gain");
  auto& profile = command.values<ProfileCommand>(
      [&options](const ProfileCommand& parsed) { check_profile(parsed, options.destinations); });
  profile.recording.command = recorded_command;
  command.option("TRACE", "",
                 "Instead of a command: traces of PyTorch's profiler, plain or gzipped; SQLite exports of Nsight "
                 "Systems; or a folder with a trace for each rank (process) of a job",
                 profile.traces);
  command.flag("--stop", "End the command after the report, instead of letting it run on", profile.recording.stop);
  command.quantity(wait_before_recording, "SECONDS", "Let the command run for this long before looking for its steps",
                   profile.recording.after);
  command.option("--gpu", "NAME", "The board (GPU model), if the trace does not name it", profile.request.gpu);
  command.list("--on", "Also predict the step on these boards", profile.request.on);
  command.verbose("Print every GPU in full, with more of its operations");
  command.outputs({Format::trace, Format::json, Format::html, Format::markdown, Format::csv, Format::prometheus});
  command.footer(
      "The command to profile goes last, after --. That works on Linux. Elsewhere,\n"
      "record a trace of a few steps like this, which can then be read without a GPU:\n"
      "  with torch.profiler.profile(record_shapes=True) as profiler:\n"
      "      for _ in range(3): step()\n"
      "  profiler.export_chrome_trace('trace.json')\n\n"
      "Examples:\n"
      "  truepeak profile -- python train.py\n"
      "  truepeak profile trace.json --on h100-sxm,b200 --html step.html\n"
      "  truepeak profile traces/ --json profile.json");
}

}  // namespace truepeak::cli
