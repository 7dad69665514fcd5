#include "cli/options/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/options/subcommand.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "report/layout/text.hpp"

namespace truepeak::cli {
namespace {

// Wraps the descriptions. Leaves out which flags need or exclude which: that would bury them, and the errors say it.
class PlainHelp : public CLI::Formatter {
  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    const std::string placeholder = option->get_items_expected_max() > 0 ? option->get_type_name() : "";
    return entry(make_option_name(option, is_positional) + " " + placeholder, option->get_description());
  }
  std::string make_subcommand(const CLI::App* command) const override {
    return entry(command->get_name(), command->get_description());
  }
  [[nodiscard]] std::string entry(const std::string& name, const std::string& description) const {
    return report::wrap(fmt::format("{:<{}}", "  " + name, get_column_width()), description, get_column_width());
  }
};

// What follows `--` is not ours to parse.
std::vector<std::string> take_command(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (!runs_a_command(arguments)) return {};
  std::vector<std::string> words(std::next(dashes), arguments.end());
  arguments.erase(dashes, arguments.end());
  return words;
}

std::vector<std::string> command_names(const CLI::App& program) {
  std::vector<std::string> names;
  for (const CLI::App* command : program.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

// `truepeak --quick` means `truepeak run --quick`.
void imply_run(std::vector<std::string>& arguments, const std::vector<std::string>& commands) {
  const std::string first = arguments.empty() ? "-" : arguments.front();
  if (std::ranges::count(commands, first) > 0 || first == "-h" || first == "--help" || first == "--version") return;
  if (first.starts_with('-')) {
    // Flags may also come before their command, but there `gemm` is the group of benchmarks.
    const auto command = std::ranges::adjacent_find(arguments, [&](const std::string& before, const std::string& word) {
      return word != "gemm" && std::ranges::count(commands, word) > 0 && !is_output_flag(before);
    });
    if (command == arguments.end()) {
      arguments.insert(arguments.begin(), "run");
    } else {
      std::rotate(arguments.begin(), std::next(command), std::next(command, 2));
    }
    return;
  }
  const auto nearest = core::nearest_names(first, commands);
  throw core::BadInput(fmt::format("unknown command '{}'", first),
                       nearest.empty() ? fmt::format("the commands are {}; a benchmark goes after `truepeak run`",
                                                     fmt::join(commands, ", "))
                                       : fmt::format("did you mean '{}'?", nearest.front()));
}

// `--got 29.1 TFLOPS` and `--gpu RTX 4090` need no quotes in a command that takes nothing but flags.
void join_values(std::vector<std::string>& arguments) {
  const auto is_value = [](const std::string& word) { return !word.starts_with('-'); };
  for (std::size_t i = 3; i < arguments.size(); ++i) {
    const std::string flag = arguments[i - 2];
    if (!flag.starts_with("--") || flag == "--from" || is_output_flag(flag) || !is_value(arguments[i - 1])) continue;
    while (i < arguments.size() && is_value(arguments[i])) {
      arguments[i - 1] += " " + arguments[i];
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

}  // namespace

std::vector<std::string> CompareCommand::inputs() const {
  std::vector<std::string> paths = files;
  for (const auto& path : {baseline, hosts_file}) {
    if (path) paths.push_back(*path);
  }
  return paths;
}

bool runs_a_command(const std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  return std::distance(dashes, arguments.end()) > 1 &&
         std::any_of(arguments.begin(), dashes,
                     [](const std::string& word) { return word == "watch" || word == "profile"; });
}

Options parse_options(std::vector<std::string> arguments) {
  CLI::App program("Measures an NVIDIA GPU, and explains why it falls short of its data sheet.", "truepeak");
  program.set_version_flag("--version", std::string("truepeak ") + core::version);
  program.formatter(std::make_shared<PlainHelp>());
  // On Windows the parser would take a path that starts with a slash for a flag.
  program.allow_windows_style_options(false);
  program.require_subcommand(1);
  program.footer(
      "With no command it runs the check-up, which tests the GPU's arithmetic, memory\n"
      "and PCIe link in 18 s (4 s with --quick). `truepeak run --help` lists its flags.\n\n"
      "Examples:\n"
      "  truepeak --quick\n"
      "  truepeak --device all --json node.json --html node.html\n"
      "  srun truepeak --json 'results/{host}-{rank}-{device}.json'\n\n"
      "Exit status:\n"
      "  0    the command finished\n"
      "  1    a result failed, or had a verdict that --fail-on lists\n"
      "  2    the usage, an input or an output path is bad\n"
      "  3    a device or a benchmark cannot be used\n"
      "  4    writing the results failed\n"
      "  70   a bug in truepeak\n"
      "  71   out of memory\n"
      "  130  interrupted\n"
      "Given a command, `watch` and `profile` exit with its status, or with 125 if\n"
      "truepeak itself fails.");
  Options options;
  const Words command = take_command(arguments);
  add_measuring_commands(program, options, command);
  add_profile(program, options, command);
  add_catalog_commands(program, options);
  add_saved_result_commands(program, options);
  add_completion(program, options);

  imply_run(arguments, command_names(program));
  const std::string command_name = arguments.front();
  if (command_name == "explain" || command_name == "predict") join_values(arguments);
  std::ranges::reverse(arguments);  // CLI11 takes them from the back
  try {
    program.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return {PrintCommand{program.help()}};
  } catch (const CLI::CallForVersion& version) {
    return {PrintCommand{version.what() + std::string("\n")}};
  } catch (const CLI::ParseError& error) {
    throw core::BadInput(
        error.what(),
        fmt::format("{}see `truepeak {} --help`",
                    command_name == "watch" ? "the command to watch goes last, after --; " : "", command_name));
  }
  return options;
}

}  // namespace truepeak::cli
