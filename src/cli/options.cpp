#include "cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/checkup/selection.hpp"
#include "cli/compare_options.hpp"
#include "cli/completion.hpp"
#include "cli/offline_options.hpp"
#include "cli/sweep_options.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace truepeak::cli {
namespace {

// Leaves out which flags need or exclude which: that would bury the descriptions, and the errors say it.
class PlainHelp : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_items_expected_max() == 0 || option->get_type_name().empty() ? ""
                                                                                    : " " + option->get_type_name();
  }
};

constexpr Measure duration_measure{"--duration", core::Dimension::time, 0.1, 7 * 24 * 3600,
                                   "give from 0.1 s to 168 h, as in 10, 90s or '5 min'"};

void add_plan(CLI::App& command, const Flags& flags, app::Plan& plan) {
  auto* quick = command.add_flag("--quick", plan.bursts_only, "Bursts only");
  flags.measure(duration_measure, "SECONDS", "Sustain each this long, as a soak test", plan.duration)->excludes(quick);
  flags.choice<core::Data>("--data", "The inputs: random (default), zeros or ones", plan.data);
}

CLI::App* add_gemm(CLI::App& program, GemmCommand& gemm, std::vector<std::string>& notes) {
  CLI::App* command = program.add_subcommand("gemm", "Time and explain multiplies of your shapes on this GPU");
  const Flags flags(*command, notes);
  auto* shapes = command->add_option("MxNxK", gemm.shapes, "C[M,N] = A[M,K] B[N,K]', row-major")->type_name("");
  offer(flags.text("--metric", "FORMAT", "bf16 (default), fp16, fp8, int8, tf32, fp32, fp64...",
                   [&gemm](const std::string& typed) { gemm.defaults.benchmark = app::multiply_benchmark(typed); }),
        format_words());
  auto* batch = command->add_option("--batch", gemm.defaults.batch, "So many of each in one call")
                    ->check(CLI::Range(1, 1 << 24).description(""))
                    ->type_name("N");
  flags.choice<core::Layout>("--layout", "nt (default, a linear layer), nn, tn or tt", gemm.defaults.layout);
  auto* files = command->add_option("--shapes", gemm.files, "More shapes: a CSV file, or cuBLASLt's log")
                    ->allow_extra_args(false)
                    ->type_name("FILE");
  command->add_flag("--find", gemm.find, "Search for the fastest shape instead: under a minute")
      ->excludes(shapes)
      ->excludes(files)
      ->excludes(batch);
  offer(flags.list("--device", "all, or CUDA ordinals or UUIDs; default: GPU 0", gemm.request.devices.names), {"all"});
  add_plan(*command, flags, gemm.request.plan);
  command->add_flag("-v,--verbose", gemm.verbose, "Print every ledger");
  command->footer(
      "Examples:\n"
      "  truepeak gemm 8192x50257x768\n"
      "  truepeak gemm --metric fp8 16x8192x8192 4096x8192x8192\n"
      "  truepeak gemm --find");
  return command;
}

CLI::App* add_watch(CLI::App& program, WatchCommand& watch, Destinations& destinations,
                    std::vector<std::string>& notes) {
  CLI::App* command = program.add_subcommand("watch", "Say what holds back a program, or whatever runs now");
  const Flags flags(*command, notes);
  flags.measure(duration_measure, "SECONDS", "Watch this long, instead of a command", watch.request.duration);
  flags.list("--device", "CUDA ordinals or UUIDs; default: all", watch.request.devices.names);
  auto* passive = command->add_flag("--passive")->description("Take nothing from the GPU, which is the default");
  command->add_flag("--probe", watch.request.probe, "Count the clock; takes 500 MiB of the GPU's memory")
      ->excludes(passive);
  command->add_flag("--full-command", watch.request.full_command, "Keep the command's arguments, secrets too");
  // The parser would quote the words of a command that lacks its --, secrets too.
  command->prefix_command();
  flags.outputs({Format::shapes}, destinations);
  command->add_flag("-v,--verbose", watch.verbose, "Print every GPU, and a finer timeline");
  command->footer(
      "The command goes last, after --.\n\n"
      "Examples:\n"
      "  truepeak watch -- python train.py\n"
      "  truepeak watch --save-shapes shapes.csv -- python train.py\n"
      "  truepeak watch --duration 10");
  return command;
}

// What follows `--` is not ours to parse.
std::vector<std::string> take_command(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (!watches_a_command(arguments)) return {};
  std::vector<std::string> words(std::next(dashes), arguments.end());
  arguments.erase(dashes, arguments.end());
  return words;
}

void check_watch(const WatchCommand& watch, const Words& unexpected, const Destinations& destinations) {
  if (!unexpected.empty()) {
    const std::string& first = unexpected.front();
    throw core::BadInput(first.starts_with("--") ? fmt::format("watch has no flag {}", first.substr(0, first.find('=')))
                                                 : "watch has words before -- that are not its flags",
                         "the command to watch goes last, after --; see `truepeak watch --help`");
  }
  const bool has_command = !watch.request.command.empty();
  if (has_command == watch.request.duration.has_value()) {
    throw core::BadInput(
        has_command ? "a command is watched until it ends, not for a --duration" : "there is nothing to watch",
        "give either `truepeak watch -- COMMAND` or `truepeak watch --duration SECONDS`");
  }
  if (destinations.contains(Format::shapes) && !has_command)
    throw core::BadInput("--save-shapes needs a command",
                         "only a program that truepeak starts can be made to log its multiplies");
}

CLI::App* add_run(CLI::App& program, RunCommand& run, std::vector<std::string>& notes) {
  CLI::App* command =
      program.add_subcommand("run", "Run the check-up, or the benchmarks and groups named (the default)");
  app::RunRequest& request = run.request;
  const Flags flags(*command, notes);
  offer(command->add_option("ID", request.benchmarks, "Benchmarks or groups; `truepeak list` prints them"),
        app::benchmark_names())
      ->delimiter(',')
      ->type_name("");
  offer(flags.list("--device", "cpu, all, or CUDA ordinals or UUIDs; default: GPU 0", request.devices.names),
        {"cpu", "all"});
  add_plan(*command, flags, request.plan);
  command->add_flag("--together", request.together, "Load all or the chosen GPUs at the same time");
  command->add_flag("--with-cpu", request.with_cpu, "Measure the CPU too, and give the speed-ups");
  command->add_option("--matrix", run.matrix_files, "For spmv: a Matrix Market file, plain or gzipped")
      ->allow_extra_args(false)
      ->type_name("FILE");
  command->add_option("--expect-gpus", request.devices.expected_gpus, "Exit with 3 unless at least N GPUs are visible")
      ->check(CLI::Range(0, 4096).description(""))
      ->type_name("N");
  flags.fail_on(run.fail_on);
  command->add_flag("-v,--verbose", run.verbose, "Print every result's ledger");
  command->footer(
      "Examples:\n"
      "  truepeak run gemm.bf16              one result, with its ledger\n"
      "  truepeak run tensor --duration 60   a soak test of the tensor cores\n"
      "  truepeak run workloads --with-cpu   FFT, SpMV, solvers... against the CPU");
  return command;
}

CLI::App* add_list(CLI::App& program, ListCommand& list) {
  CLI::App* command = program.add_subcommand("list", "List the devices and benchmarks, and why any is unavailable");
  command->add_flag("--boards", list.boards, "List the catalog's boards instead");
  command->footer(
      "Examples:\n"
      "  truepeak list\n"
      "  truepeak list --boards --json boards.json");
  return command;
}

CLI::App* add_spec(CLI::App& program, SpecCommand& spec, std::vector<std::string>& notes) {
  CLI::App* command = program.add_subcommand("spec", "Print a board's dense and sparse peaks, with the arithmetic");
  const auto take_name = [&spec](const Words& words) { spec.name = fmt::format("{}", fmt::join(words, " ")); };
  offer(command->add_option_function<Words>("NAME", take_name, "A board, such as 'rtx 4090'; default: GPU 0 here"),
        board_words())
      ->type_name("");
  Flags(*command, notes).measure(clock_measure, "MHZ", "Work the peaks out at this SM clock", spec.clock_mhz);
  command->footer(
      "Examples:\n"
      "  truepeak spec\n"
      "  truepeak spec rtx 4090\n"
      "  truepeak spec 'H100 SXM' --clock 1400");
  return command;
}

CLI::App* add_report(CLI::App& program, ReportCommand& report) {
  CLI::App* command = program.add_subcommand("report", "Render saved results again; needs no GPU");
  command->add_option("FILE", report.files, "What --json saved; - is standard input")->type_name("");
  command->add_flag("--full-command", report.full_command, "Show all that was saved of a watched command, secrets too");
  command->add_flag("-v,--verbose", report.verbose, "Print every ledger");
  command->footer(
      "Examples:\n"
      "  truepeak report run.json --html run.html\n"
      "  truepeak report run.json --markdown -\n"
      "  truepeak report results/*.json --csv fleet.csv");
  return command;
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

bool watches_a_command(const std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  return std::distance(dashes, arguments.end()) > 1 && std::find(arguments.begin(), dashes, "watch") != dashes;
}

Options parse_options(std::vector<std::string> arguments) {
  CLI::App program("Finds an NVIDIA GPU's true peaks, reaches them, and accounts for the gap.", "truepeak");
  program.set_version_flag("--version", std::string("truepeak ") + core::version);
  program.formatter(std::make_shared<PlainHelp>());
  // On Windows the parser would take a path that starts with a slash for a flag.
  program.allow_windows_style_options(false);
  program.require_subcommand(1);
  program.footer(
      "With no command it runs the check-up, which takes 30 s (5 s with --quick).\n"
      "`truepeak run --help` lists the check-up's flags.\n\n"
      "Examples:\n"
      "  truepeak --quick\n"
      "  truepeak --device all --json node.json --html node.html\n"
      "  srun truepeak --json 'results/{host}-{rank}-{device}.json'\n\n"
      "Exit status:\n"
      "  0    done\n"
      "  1    something in --fail-on was found, or a result failed\n"
      "  2    bad usage or input, or an unwritable path\n"
      "  3    a device or a benchmark cannot be used\n"
      "  4    writing the results failed\n"
      "  70   a bug in truepeak\n"
      "  71   out of memory\n"
      "  130  interrupted\n"
      "`watch` passes on its command's status, and uses 125 for its own failure.");
  Options options;
  RunCommand run;
  GemmCommand gemm;
  SweepCommand sweep;
  WatchCommand watch{{.command = take_command(arguments)}};
  ListCommand list;
  SpecCommand spec;
  ExplainCommand explain;
  query::PredictRequest predict;
  ReportCommand report;
  CompareCommand compare;
  PrintCommand print;
  std::vector<std::string> unsaid_notes;  // these commands print the values that they took

  CLI::App* run_command = add_run(program, run, unsaid_notes);
  CLI::App* gemm_command = add_gemm(program, gemm, unsaid_notes);
  CLI::App* sweep_command = add_sweep(program, sweep, unsaid_notes);
  CLI::App* watch_command = add_watch(program, watch, options.destinations, unsaid_notes);
  CLI::App* list_command = add_list(program, list);
  CLI::App* spec_command = add_spec(program, spec, unsaid_notes);
  CLI::App* explain_command = add_explain(program, explain);
  CLI::App* predict_command = add_predict(program, predict);
  CLI::App* compare_command = add_compare(program, compare, unsaid_notes);
  CLI::App* report_command = add_report(program, report);
  add_completion(program, print.text);
  for (CLI::App* command :
       {run_command, gemm_command, sweep_command, watch_command, explain_command, compare_command, report_command}) {
    const Flags flags(*command, unsaid_notes);
    flags.outputs({Format::json, Format::html, Format::markdown, Format::csv, Format::prometheus},
                  options.destinations);
    flags.force(options.force);
  }
  for (CLI::App* command : {list_command, spec_command, predict_command}) {
    const Flags flags(*command, unsaid_notes);
    flags.outputs({Format::json}, options.destinations);
    flags.force(options.force);
  }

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
  if (!print.text.empty()) options.command = print;
  if (*run_command) options.command = run;
  if (*gemm_command) options.command = gemm;
  if (*sweep_command) options.command = sweep;
  if (*watch_command) {
    check_watch(watch, watch_command->remaining(), options.destinations);
    options.command = watch;
  }
  if (*list_command) options.command = list;
  if (*spec_command) options.command = spec;
  if (*explain_command) options.command = explain;
  if (*predict_command) options.command = predict;
  if (*compare_command) options.command = compare;
  if (*report_command) options.command = report;
  return options;
}

}  // namespace truepeak::cli
