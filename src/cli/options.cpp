#include "cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/version.hpp"

namespace truepeak::cli {
namespace {

struct Measure {
  const char* flag;
  std::map<std::string, double> units;  // as multiples of the default one
  double least;
  double most;
  const char* help;
};

const Measure duration_measure{"--duration",
                               {{"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}},
                               0.1,
                               7 * 24 * 3600,
                               "give from 0.1 s to 168 h, as in 10, 90s or '5 min'"};
const Measure clock_measure{
    "--clock", {{"MHz", 1}, {"GHz", 1e3}}, 10, 10000, "give from 10 to 10000 MHz, as in 1830 or 1.83GHz"};

double parse_measure(const Measure& measure, const std::string& typed) {
  std::string number = typed;
  try {
    CLI::AsNumberWithUnit(measure.units)(number);
  } catch (const CLI::Error&) {
    number.clear();
  }
  const double value = core::parse_number<double>(number).value_or(0);
  if (value >= measure.least && value <= measure.most) return value;
  throw core::BadInput(fmt::format("{} cannot be '{}'", measure.flag, typed), measure.help);
}

CLI::Option* add_measure(CLI::App& command, const Measure& measure, std::optional<double>& value,
                         const char* description) {
  return command.add_option_function<std::string>(
      measure.flag, [&](const std::string& typed) { value = parse_measure(measure, typed); }, description);
}

// One comma-separated value for each use of the flag, so that it cannot swallow the ids after it.
CLI::Option* add_list(CLI::App& command, const char* flag, std::vector<std::string>& values, const char* description) {
  return command.add_option(flag, values, description)->delimiter(',')->allow_extra_args(false)->type_name("LIST");
}

CLI::App* add_run(CLI::App& program, RunCommand& run) {
  CLI::App* command =
      program.add_subcommand("run", "Run the check-up, or the benchmarks and groups named (the default)");
  app::RunRequest& request = run.request;
  command->add_option("ID", request.benchmarks, "Benchmarks or groups; `truepeak list` prints them")
      ->delimiter(',')
      ->type_name("");
  add_list(*command, "--device", request.devices.names, "cpu, all, or CUDA ordinals or UUIDs; default: GPU 0");
  auto* quick = command->add_flag("--quick", request.plan.bursts_only, "Bursts only: about 5 s");
  add_measure(*command, duration_measure, request.plan.duration, "Sustain each benchmark this long, as a soak test")
      ->type_name("SECONDS")
      ->excludes(quick);
  command
      ->add_option_function<std::string>(
          "--data", [&](const std::string& id) { request.plan.data = core::from_id<core::Data>(id).value(); },
          "The inputs: random (default), zeros or ones")
      ->transform(CLI::IsMember({"random", "zeros", "ones"}, CLI::ignore_case).description(""))
      ->type_name("KIND");
  command->add_flag("--with-cpu", request.with_cpu, "Measure the CPU too");
  command->add_option("--expect-gpus", request.devices.expected_gpus, "Exit with 3 unless at least N GPUs are visible")
      ->check(CLI::Range(0, 4096).description(""))
      ->type_name("N");
  add_list(*command, "--fail-on", run.fail_on,
           "Exit with 1 on any of failed, impossible, suspect\n(the default three), limited, unknown; or none")
      ->transform(CLI::IsMember({"failed", "impossible", "suspect", "limited", "unknown", "none"}, CLI::ignore_case)
                      .description(""));
  command->add_flag("-v,--verbose", run.verbose, "Print every result's ledger");
  command->footer(
      "Examples:\n"
      "  truepeak run gemm.bf16              one result, with its ledger\n"
      "  truepeak run tensor --duration 60   a soak test of the tensor cores\n"
      "  truepeak --device all --json node.json");
  return command;
}

// `truepeak --quick` means `truepeak run --quick`.
void imply_run(std::vector<std::string>& arguments) {
  const std::vector<std::string> commands{"run", "list", "spec"};
  const std::string first = arguments.empty() ? "-" : arguments.front();
  if (std::ranges::count(commands, first) > 0 || first == "-h" || first == "--help" || first == "--version") return;
  if (first.starts_with('-')) {
    // Flags may also come before their command.
    const auto command = std::ranges::find_first_of(arguments, commands);
    if (command == arguments.end() || *std::prev(command) == "--json") {
      arguments.insert(arguments.begin(), "run");
    } else {
      std::rotate(arguments.begin(), command, std::next(command));
    }
    return;
  }
  const auto nearest = core::nearest_names(first, commands);
  throw core::BadInput(fmt::format("unknown command '{}'", first),
                       nearest.empty() ? "the commands are run, list and spec; a benchmark goes after `truepeak run`"
                                       : fmt::format("did you mean '{}'?", nearest.front()));
}

}  // namespace

Options parse_options(std::vector<std::string> arguments) {
  CLI::App program("Finds an NVIDIA GPU's true peaks, reaches them, and accounts for the gap.", "truepeak");
  program.set_version_flag("--version", std::string("truepeak ") + core::version);
  program.require_subcommand(1);
  program.footer(
      "With no command it runs the check-up, which takes 30 s (5 s with --quick).\n"
      "`truepeak run --help` lists the check-up's flags.");
  Options options;
  RunCommand run;
  ListCommand list;
  SpecCommand spec;
  std::vector<std::string> name_words;

  CLI::App* run_command = add_run(program, run);
  CLI::App* list_command =
      program.add_subcommand("list", "List the devices and benchmarks, and why any is unavailable");
  list_command->add_flag("--boards", list.boards, "List the catalog's boards instead");
  CLI::App* spec_command =
      program.add_subcommand("spec", "Print a board's dense and sparse peaks, with the arithmetic");
  spec_command->add_option("NAME", name_words, "A board, such as 'rtx 4090'; default: GPU 0 here")->type_name("");
  add_measure(*spec_command, clock_measure, spec.clock_mhz, "Work the peaks out at this SM clock")->type_name("MHZ");
  for (CLI::App* command : {run_command, list_command, spec_command}) {
    command->add_option("--json", options.json_path, "Write JSON to this file; - is standard output")
        ->type_name("FILE");
  }

  imply_run(arguments);
  const std::string command_name = arguments.front();
  std::ranges::reverse(arguments);  // CLI11 takes them from the back
  try {
    program.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return {PrintCommand{program.help()}};
  } catch (const CLI::CallForVersion& version) {
    return {PrintCommand{version.what() + std::string("\n")}};
  } catch (const CLI::ParseError& error) {
    throw core::BadInput(error.what(), fmt::format("see `truepeak {} --help`", command_name));
  }
  if (options.json_path == "/dev/stdout") options.json_path = "-";
  if (options.json_path.value_or("").starts_with("--")) {
    throw core::BadInput(fmt::format("--json needs a file, not '{}'", *options.json_path), "- is standard output");
  }
  if (!name_words.empty()) spec.name = fmt::format("{}", fmt::join(name_words, " "));
  if (*run_command) options.command = run;
  if (*list_command) options.command = list;
  if (*spec_command) options.command = spec;
  return options;
}

}  // namespace truepeak::cli
