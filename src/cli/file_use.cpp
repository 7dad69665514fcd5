#include "cli/file_use.hpp"

#include <algorithm>
#include <system_error>

#include "cli/compare_command.hpp"
#include "cli/existing_file.hpp"
#include "core/base/text.hpp"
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

// Whether a word is a file is the command's secret, so this takes each that may be.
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

FileUse use_of(const RunCommand& command) { return {command.matrix_files, "run"}; }
FileUse use_of(const GemmCommand& command) { return {command.files, "gemm"}; }
FileUse use_of(const SweepCommand& command) { return {{command.replay.value_or("")}, "sweep"}; }
FileUse use_of(const WatchCommand& command) { return {files_named_by(command.request.command), "watch"}; }
FileUse use_of(const ListCommand& command) { return {.kind = command.boards ? "boards" : "list"}; }
FileUse use_of(const SpecCommand& /*command*/) { return {.kind = "spec"}; }
FileUse use_of(const ExplainCommand& command) { return {command.files, "explain"}; }
FileUse use_of(const query::PredictRequest& /*request*/) { return {.kind = "predict"}; }
FileUse use_of(const PrintCommand& /*command*/) { return {}; }

FileUse use_of(const CompareCommand& command) {
  return {.inputs = inputs_of(command), .kind = "compare", .skips_its_kind = true};
}

// In `report --json *.json` the first file is of the same kind as the second, and must stay. So only a copy of the same
// run may go, or a comparison, which can be made again.
FileUse use_of(const ReportCommand& command) try {
  FileUse use{command.files};
  if (command.files.size() != 1) return use;
  const bool can_look = platform::is_plain_file(command.files.front());
  const auto saved = can_look ? label_of(command.files.front()) : formats::SavedLabel{"compare"};
  if (!saved || (saved->kind != "compare" && !saved->run_id)) return use;
  return {command.files, saved->kind, saved->run_id};
} catch (const std::system_error&) {
  return {command.files};  // reading it will name the cause
}

}  // namespace

FileUse file_use_of(const Options& options) {
  return std::visit([](const auto& command) { return use_of(command); }, options.command);
}

}  // namespace truepeak::cli
