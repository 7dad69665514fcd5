#include "cli/overwriting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "cli/existing_file.hpp"
#include "core/base/errors.hpp"
#include "platform/input_file.hpp"
#include "platform/output_file.hpp"

namespace truepeak::cli {
namespace {

// A file that does not exist yet counts too: a watched command may be about to write it.
bool leads_to(const std::string& input, const std::filesystem::path& output) try {
  if (input.empty() || input == "-") return false;
  if (std::filesystem::exists(output)) return std::filesystem::equivalent(input, output);
  return platform::same_file(input, output);
} catch (const std::system_error&) {
  return false;  // a word of a command need not be a valid path
}

}  // namespace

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
  if (exists && format == Format::shapes && !first_shapes_in(path)) return "which is no list of shapes";
  return std::nullopt;
} catch (const std::system_error& error) {
  return fmt::format("which cannot be checked ({})", error.code().message());
}

void OverwriteGuard::check(const Destinations& destinations) const {
  for (const auto& [format, path] : destinations) {
    if (const auto reason = reason_to_keep(format, path))
      throw core::BadInput(fmt::format("{} would overwrite '{}', {}", flag_of(format), path, *reason),
                           fmt::format("the word after {} is the file to write; --force allows this", flag_of(format)));
  }
}

}  // namespace truepeak::cli
