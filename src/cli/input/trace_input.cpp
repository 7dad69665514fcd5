#include "cli/input/input.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/output/console.hpp"
#include "core/base/text.hpp"
#include "formats/trace/trace_reader.hpp"

namespace truepeak::cli {
namespace {

void require_a_trace(const std::string& path) {
  if (const auto saved = label_at_start(path)) {
    throw core::BadInput(fmt::format("{} is a saved result of `truepeak {}`, not a trace", input_name(path),
                                     formats::command_for(saved->kind)),
                         "`truepeak report` shows saved results");
  }
}

}  // namespace

std::vector<std::string> trace_files(std::span<const std::string> paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code unreadable; !std::filesystem::is_directory(path, unreadable)) {
      files.push_back(path);
      continue;
    }
    for (const std::filesystem::path& file : formats::trace_files_in(path)) files.push_back(file.string());
  }
  core::remove_repeats(files);
  return files;
}

core::Profile profile_of_traces(std::span<const std::string> paths, const query::ProfileRequest& request) {
  query::Profiler profiler(request);
  const std::vector<std::string> files = trace_files(paths);
  if (files.empty())
    throw core::BadInput("there is no trace to read",
                         "name a trace or a folder of them; `truepeak profile --help` shows how to record one");
  for (const std::string& file : files) require_a_trace(file);
  const ProgressLine progress;
  for (std::size_t done = 0; done < files.size(); ++done) {
    progress.show(fmt::format("trace {} of {}", done + 1, files.size()), done, files.size());
    profiler.add(formats::read_trace(files[done]));
  }
  return std::move(profiler).finish();
}

}  // namespace truepeak::cli
