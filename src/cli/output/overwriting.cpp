#include "cli/output/overwriting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "cli/input/input.hpp"
#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "platform/input_file.hpp"
#include "platform/output_file.hpp"
#include "platform/system.hpp"

namespace truepeak::cli {
namespace {

// A word may be a file, hold one as --in=FILE and -iFILE do, or be a whole line for `bash -c`.
void add_names_in(const std::string& word, std::vector<std::string>& names) {
  names.push_back(word);
  if (const std::size_t sign = word.find('='); sign != std::string::npos) names.push_back(word.substr(sign + 1));
  const auto is_separator = [](char letter) {
    return std::string_view(" \t\n\"'`=,:;@|&<>()").find(letter) != std::string_view::npos;
  };
  std::string spaced = word;
  std::ranges::replace_if(spaced, is_separator, ' ');
  for (const std::string_view part : core::split(spaced, ' ')) {
    if (part.size() > 2 && part[0] == '-' && part[1] != '-') names.emplace_back(part.substr(2));
    if (!part.empty() && part != word) names.emplace_back(part);
  }
}

// Only the command knows which of its words are files, so this takes each that may be one.
std::vector<std::string> files_named_by(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) add_names_in(word, names);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] != "-m") continue;
    std::string python_module = words[i];
    std::ranges::replace(python_module, '.', '/');
    names.push_back(python_module + ".py");
  }
  if (words.empty()) return names;
  for (const auto& folder : platform::folders_in("PATH")) names.push_back((folder / words.front()).string());
  return names;
}

std::vector<std::string> with_model(std::vector<std::string> files, const query::LanguageFlags& language) {
  if (const auto& name = language.settings.model_name) files.insert(files.end(), {*name, *name + "/config.json"});
  return files;
}

FileUse use_of(const RunCommand& command) { return {command.matrix_files, "run"}; }
FileUse use_of(const GemmCommand& command) { return {command.files, "gemm"}; }
FileUse use_of(const SweepCommand& command) { return {{command.replay.value_or("")}, "sweep"}; }
FileUse use_of(const app::WatchRequest& request) { return {files_named_by(request.command), "watch"}; }
FileUse use_of(const ListCommand& command) { return {.kind = command.boards ? "boards" : "list"}; }
FileUse use_of(const SpecCommand& /*command*/) { return {.kind = "spec"}; }
FileUse use_of(const ExplainCommand& command) {
  return {with_model(command.files, command.question.language), "explain"};
}
FileUse use_of(const query::PredictRequest& request) { return {with_model({}, request.language), "predict"}; }
FileUse use_of(const ProfileCommand& command) {
  const auto& words = command.recording.command;
  return {words.empty() ? trace_files(command.traces) : files_named_by(words), "profile"};
}
FileUse use_of(const PrintCommand& /*command*/) { return {}; }

FileUse use_of(const CompareCommand& command) {
  FileUse use{.inputs = command.inputs(), .kind = "compare", .skips_its_kind = true};
  for (const std::string& path : command.inputs()) {
    if (std::error_code unreadable; std::filesystem::is_directory(path, unreadable) && holds_traces(path))
      std::ranges::move(trace_files({&path, 1}), std::back_inserter(use.inputs));
  }
  return use;
}

// In `report --json *.json` the first file is of the same kind as the second, and must stay. So only a copy of the same
// run may go, or a comparison, which can be made again.
FileUse use_of(const ReportCommand& command) try {
  FileUse use{command.files};
  if (command.files.size() != 1) return use;
  const bool can_read_twice = platform::is_plain_file(command.files.front());
  const auto saved = can_read_twice ? label_of(command.files.front()) : formats::SavedLabel{"compare"};
  if (!saved || (saved->kind != "compare" && !saved->run_id)) return use;
  return {command.files, saved->kind, saved->run_id};
} catch (const std::system_error&) {
  return {command.files};  // reading it will name the cause
}

// A file that does not exist yet counts too: a watched command may be about to write it.
bool leads_to(const std::string& input, const std::filesystem::path& output) try {
  if (input.empty() || input == "-") return false;
  if (std::filesystem::exists(output)) return std::filesystem::equivalent(input, output);
  return platform::same_file(input, output);
} catch (const std::system_error&) {
  return false;  // a word of a command need not be a valid path
}

}  // namespace

OverwriteGuard::OverwriteGuard(const Options& options)
    : use_(std::visit([](const auto& command) { return use_of(command); }, options.command)), forced_(options.force) {}

bool OverwriteGuard::is_an_input(const std::string& path) const {
  // Nothing is lost on a terminal, in a pipe or in /dev/null.
  if (std::error_code missing; std::filesystem::is_other(path, missing)) return false;
  return platform::is_standard_input(path) ||
         std::ranges::any_of(use_.inputs, [&](const std::string& input) { return leads_to(input, path); });
}

std::optional<std::string> OverwriteGuard::reason_to_keep(Format format, const std::string& path) const try {
  if (forced_ || path == standard_output) return std::nullopt;
  const bool exists = platform::is_plain_file(path);
  if (const auto saved = exists ? label_of(path) : std::nullopt) {
    if (format != Format::json || saved->kind != use_.kind || (use_.run_id && saved->run_id != use_.run_id))
      return fmt::format("a saved result of `truepeak {}`", formats::command_for(saved->kind));
    if (use_.skips_its_kind) return std::nullopt;
  }
  if (is_an_input(path)) return "one of the inputs";
  if (exists && format == Format::shapes && !first_shapes_in(path)) return "which is not a list of shapes";
  return std::nullopt;
} catch (const std::system_error& error) {
  return fmt::format("which cannot be checked ({})", error.code().message());
}

void OverwriteGuard::check(const Destinations& destinations) const {
  for (const auto& [format, path] : destinations) {
    if (const auto reason = reason_to_keep(format, path))
      throw core::BadInput(
          fmt::format("{} would overwrite '{}', {}", flag_of(format), path, *reason),
          fmt::format("the word after {} is the file to write; add --force if you mean to overwrite it",
                      flag_of(format)));
  }
}

}  // namespace truepeak::cli
