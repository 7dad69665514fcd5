#include <fmt/core.h>

#include <filesystem>

#include "app/watch/watch.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/input.hpp"
#include "cli/output/console.hpp"
#include "cli/output/overwriting.hpp"
#include "formats/trace/trace_reader.hpp"
#include "formats/trace/trace_writer.hpp"
#include "platform/child.hpp"
#include "platform/gzip_file.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::cli {
namespace {

// The reports tell processes apart by their ranks, or else by these names.
void name_processes(std::vector<app::ProcessTrace>& processes) {
  std::ranges::stable_sort(processes, {}, [](const app::ProcessTrace& each) { return each.trace.rank; });
  for (std::size_t i = 0; i < processes.size(); ++i) processes[i].trace.file = fmt::format("process {}", i + 1);
}

// With several processes, trace.json.gz becomes trace-1.json.gz and so on.
bool save_traces(const std::vector<app::ProcessTrace>& processes, const std::string& path, const Options& options) {
  const std::size_t name_start = path.size() - std::filesystem::path(path).filename().string().size();
  const std::size_t name_end = std::min(path.find('.', name_start + 1), path.size());
  bool written = true;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const std::string file = std::string(path).insert(name_end, processes.size() > 1 ? fmt::format("-{}", i + 1) : "");
    if (const auto reason = OverwriteGuard(options).reason_to_keep(Format::trace, file)) {
      print_error(core::Error(fmt::format("--save-trace would overwrite '{}', {}", file, *reason)));
      written = false;
      continue;
    }
    written &= write_to(file, [&] {
      const std::string json = formats::recorded_trace_json(processes[i].trace, processes[i].pytorch_json);
      return file.ends_with(".gz") ? platform::gzipped(json) : json;
    });
  }
  return written;
}

// Returns whether all was written.
bool report_on(app::Recording recording, const ProfileCommand& command, const Options& options) {
  name_processes(recording.processes);
  Destinations files = options.destinations;
  const auto trace = files.extract(Format::trace);
  bool written = !trace || save_traces(recording.processes, trace.mapped(), options);
  query::Profiler profiler(command.request);
  for (app::ProcessTrace& process : recording.processes) profiler.add(std::move(process.trace));
  core::Profile profile = std::move(profiler).finish();
  profile.notes.insert(profile.notes.begin(), recording.notes.begin(), recording.notes.end());
  const Renderers renderers = renderers_of(profile);
  to_stderr("\n" + report::render(profile, {use_colour(stderr), options.verbose}) + "\n");
  for (const auto& [format, path] : files) written &= write_to(path, renderers.at(format));
  return written;
}

}  // namespace

Status execute(const ProfileCommand& command, const Options& options) {
  const Output output(options);
  const core::Profile profile = profile_of_traces(command.traces, command.request);
  const report::Style style{use_colour(), options.verbose};
  return status_of_writing(output.write([&] { return report::render(profile, style); }, renderers_of(profile)));
}

int run_under_profile(const ProfileCommand& command, const Options& options) {
  // These refuse a bad file or board before the program has run in vain.
  const Output checked(options);
  const query::Profiler boards(command.request);

  std::optional<bool> written;
  const auto tell = [](const std::string& progress) { to_stderr(report::wrap("truepeak: ", progress, 0)); };
  const auto [status, signal, stopped] = app::record_command(
      command.recording, {tell, print_warning, formats::read_pytorch_trace, [&](app::Recording recording) {
                            written = report_on(std::move(recording), command, options);
                          }});
  for (const auto& [format, path] : options.destinations)
    if (!written) print_warning(core::Error(fmt::format("'{}' was not written", path)));
  if (stopped) return static_cast<int>(written == true ? Status::done : Status::watch_failed);
  if (signal) platform::end_by_signal(*signal);
  return status;
}

}  // namespace truepeak::cli
