// The flags of the commands that use a device.

#include <fmt/core.h>

#include "app/checkup/selection.hpp"
#include "cli/options/subcommand.hpp"

namespace truepeak::cli {
namespace {

constexpr Quantity duration{"--duration", core::Dimension::time, 0.1, 7 * 24 * 3600,
                            "give from 0.1 s to 168 h, as in 10, 90s or '5 min'"};

CLI::Option* add_gpus_or_cpu(const Subcommand& command, app::DeviceRequest& devices) {
  return offer(
      command.list("--device",
                   "What to measure: cpu, all, or the CUDA numbers or UUIDs of GPUs, as in 0,2; default: GPU 0",
                   devices.names),
      {"cpu", "all"});
}

CLI::Option* add_data(const Subcommand& command, core::Data& data) {
  return command.choice<core::Data>(
      "--data",
      "The input values: random (default), zeros or ones. Constant values draw less power, so they can run faster",
      data);
}

void add_plan(const Subcommand& command, app::Plan& plan) {
  auto* quick =
      command.flag("--quick", "Measure only short bursts, and not the speed under continuous load", plan.bursts_only);
  command
      .quantity(duration, "SECONDS", "Keep each measurement under load for this long, as a stress test", plan.duration)
      ->excludes(quick);
  add_data(command, plan.data);
}

void add_run(CLI::App& program, Options& options) {
  const Subcommand command(program, options, "run",
                           "Run the check-up, or the benchmarks that you name (the default command)");
  auto& run = command.values<RunCommand>();
  app::RunRequest& request = run.request;
  offer(command.option("ID", "", "Benchmarks or groups; `truepeak list` prints them", request.benchmarks),
        app::benchmark_names())
      ->delimiter(',');
  add_gpus_or_cpu(command, request.devices);
  add_plan(command, request.plan);
  command.flag("--together", "Run on all GPUs at the same time, or on those that --device names", request.together);
  command.flag("--with-cpu", "Measure the CPU too, and show how much faster the GPU is", request.with_cpu);
  command
      .option("--matrix", "FILE", "Run spmv on your own sparse matrix: a Matrix Market file, plain or gzipped",
              run.matrix_files)
      ->allow_extra_args(false);
  command.integer("--expect-gpus", 0, 4096, "Exit with status 3 if fewer than N GPUs are visible",
                  request.devices.expected_gpus);
  command.fail_on(run.fail_on);
  command.verbose();
  command.outputs();
  command.all_series();
  command.footer(
      "Examples:\n"
      "  truepeak run gemm.bf16              one benchmark, explained step by step\n"
      "  truepeak run tensor --duration 60   a stress test of the tensor cores\n"
      "  truepeak run workloads --with-cpu   real problems, compared with the CPU");
}

void add_gemm(CLI::App& program, Options& options) {
  const Subcommand command(program, options, "gemm", "Time matrix multiplies of your shapes, and explain their speed");
  auto& gemm = command.values<GemmCommand>();
  auto* shapes = command.option(
      "MxNxK", "", "The shapes. Each multiplies an M by K matrix by a K by N one; --layout says how they are stored",
      gemm.shapes);
  offer(command.text("--metric", "FORMAT",
                     "The number format, such as bf16 (default), fp16, fp8, int8, tf32, fp32 or fp64",
                     [&gemm](const std::string& typed) { gemm.defaults.benchmark = app::multiply_benchmark(typed); }),
        format_words());
  auto* batch =
      command.integer("--batch", 1, 1 << 24, "Do N multiplies of each shape in one call", gemm.defaults.batch);
  command.choice<core::Layout>(
      "--layout",
      "Whether each input is stored normally (n) or transposed (t): nt (default, as in a linear layer), nn, tn or tt",
      gemm.defaults.layout);
  auto* files = command
                    .option("--shapes", "FILE",
                            "Read shapes from a CSV file, such as `watch --save-shapes` writes, or from cuBLASLt's log",
                            gemm.files)
                    ->allow_extra_args(false);
  command.flag("--find", "Search for the fastest shape instead, which takes under a minute", gemm.find)
      ->excludes(shapes, files, batch);
  command.flag(
      "--cold-cache",
      "Also time single calls with an empty cache, as mamf-finder does; --find then searches for the fastest of those",
      gemm.request.cold);
  offer(command.list("--device", "The GPUs to measure: all, or their CUDA numbers or UUIDs, as in 0,2; default: GPU 0",
                     gemm.request.devices.names),
        {"all"});
  add_plan(command, gemm.request.plan);
  command.verbose();
  command.outputs();
  command.all_series();
  command.footer(
      "Examples:\n"
      "  truepeak gemm 8192x50257x768\n"
      "  truepeak gemm --metric fp8 16x8192x8192 4096x8192x8192\n"
      "  truepeak gemm --find");
}

// What these mean depends on the sweep, so they are read last.
struct TypedSweep {
  std::optional<std::string> id;
  std::optional<core::Axis> axis;
  std::optional<std::string> format;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> step;
  app::DeviceRequest devices;
  core::Data data = core::Data::random;
};

app::SweepRequest request_from(const TypedSweep& typed, std::vector<std::string>& notes) {
  if (!typed.id)
    throw core::BadInput("there is nothing to sweep", "name a benchmark, as in `truepeak sweep memory.read`");
  app::SweepRequest request = app::sweep_named(*typed.id, typed.axis, typed.format);
  request.devices = typed.devices;
  request.data = typed.data;
  const auto dimension = counts_bytes(request.topic.subject) ? core::Dimension::size : core::Dimension::count;
  const auto read = [&](const char* flag, const std::optional<std::string>& text) {
    return text ? std::optional(core::read_quantity(flag, *text, {dimension}, notes).value) : std::nullopt;
  };
  request.range = {.from = read("--from", typed.from), .to = read("--to", typed.to)};
  if (typed.step && typed.step->starts_with('x')) {
    request.range.factor = core::read_quantity("--step", typed.step->substr(1), {core::Dimension::count}, notes).value;
  } else {
    request.range.step = read("--step", typed.step);
  }
  return request;
}

void add_sweep(CLI::App& program, Options& options) {
  const Subcommand command(program, options, "sweep",
                           "Run one benchmark over a range, and explain sudden changes in its speed");
  const auto typed = std::make_shared<TypedSweep>();
  auto& sweep = command.values<SweepCommand>([typed, &options](SweepCommand& parsed) {
    if (!parsed.replay) parsed.request = request_from(*typed, options.notes);
  });
  const std::array measuring{
      offer(command.option("ID", "", "One of the sweeps below", typed->id), app::sweep_names()),
      command.choice<core::Axis>(
          "--over", "What to vary: size, block (the threads in a block) or intensity (the operations per byte)",
          typed->axis),
      command.option("--from", "VALUE", "The first value, as in 4096 or 8MiB", typed->from),
      command.option("--to", "VALUE", "The last value", typed->to),
      command.option("--step", "STEP", "An amount to add each time, as in 64, or a factor, as in x1.5", typed->step),
      offer(command.option("--metric", "FORMAT", "The number format for gemm, an FFT or the roofline, such as fp32",
                           typed->format),
            format_words()),
      add_gpus_or_cpu(command, typed->devices),
      add_data(command, typed->data)};
  auto* replay = command.option("--replay", "FILE", "Explain a saved sweep again; needs no GPU", sweep.replay);
  for (CLI::Option* option : measuring) replay->excludes(option);
  command.verbose("Print every measured point");
  command.outputs();
  command.all_series();
  command.footer(
      "Sweeps:\n"
      "  gemm.bf16, gemm.fp32...         over the side of square matrices\n"
      "  fft.1d, fft.2d                  over the length or the side\n"
      "  memory.read, .write, .copy      over the buffer's size, or --over block\n"
      "  memory.triad, latency.memory    over the buffer's size\n"
      "  pcie.h2d, pcie.d2h              over the size of a transfer\n"
      "  roofline, or fp32 and fp64      over the operations per byte\n"
      "A CPU can sweep gemm, fft, and memory.read, .write and .copy, over size only.\n\n"
      "Examples:\n"
      "  truepeak sweep memory.copy --over block\n"
      "  truepeak sweep gemm.bf16 --from 4000 --to 4200 --step 8");
}

void check_watch(const app::WatchRequest& watch, const Words& unexpected, const Destinations& destinations) {
  if (!unexpected.empty()) {
    const std::string& first = unexpected.front();
    throw core::BadInput(first.starts_with("--") ? fmt::format("watch has no flag {}", first.substr(0, first.find('=')))
                                                 : "there are words before -- that are not flags of watch",
                         "the command to watch goes last, after --; see `truepeak watch --help`");
  }
  const bool has_command = !watch.command.empty();
  if (has_command == watch.duration.has_value()) {
    throw core::BadInput(
        has_command ? "a command is watched until it ends, not for a --duration" : "there is nothing to watch",
        "give either `truepeak watch -- COMMAND` or `truepeak watch --duration SECONDS`");
  }
  if (destinations.contains(Format::shapes) && !has_command)
    throw core::BadInput("--save-shapes needs a command",
                         "only a program that truepeak starts can be made to log its multiplies");
}

void add_watch(CLI::App& program, Options& options, const Words& watched_command) {
  const Subcommand command(program, options, "watch",
                           "Find what limits the speed of a program, or of whatever runs on the GPU now");
  auto& watch = command.values<app::WatchRequest>([command, &options](const app::WatchRequest& parsed) {
    check_watch(parsed, command.parser().remaining(), options.destinations);
  });
  watch.command = watched_command;
  // The parser would quote the words of a command that lacks its --, secrets too.
  command.parser().prefix_command();
  command.quantity(duration, "SECONDS", "Watch for this long, instead of running a command", watch.duration);
  command.list("--device", "The GPUs to watch, by their CUDA numbers or UUIDs, as in 0,2; default: all",
               watch.devices.names);
  auto* passive = command.parser()
                      .add_flag("--passive")
                      ->description("Only read the driver's figures, and run nothing on the GPU (default)");
  command
      .flag("--probe",
            "Run tiny kernels to measure the real clock and any sharing of the GPU. This takes up to about 500 MiB of "
            "its memory",
            watch.probe)
      ->excludes(passive);
  command.flag("--full-command", "Show and save all the command's arguments, including any secrets in them",
               watch.full_command);
  command.verbose("Print every GPU, and a finer timeline");
  command.outputs({Format::shapes, Format::json, Format::html, Format::markdown, Format::csv, Format::prometheus});
  command.all_series();
  command.footer(
      "The command to watch goes last, after --.\n\n"
      "Examples:\n"
      "  truepeak watch -- python train.py\n"
      "  truepeak watch --save-shapes shapes.csv -- python train.py\n"
      "  truepeak watch --duration 10");
}

void add_list(CLI::App& program, Options& options) {
  const Subcommand command(program, options, "list", "List the devices and benchmarks, and say why any is unavailable");
  command.flag("--boards", "List the boards (GPU models) that truepeak knows instead",
               command.values<ListCommand>().boards);
  command.outputs({Format::json});
  command.footer(
      "Examples:\n"
      "  truepeak list\n"
      "  truepeak list --boards --json boards.json");
}

}  // namespace

void add_measuring_commands(CLI::App& program, Options& options, const Words& watched_command) {
  add_run(program, options);
  add_gemm(program, options);
  add_sweep(program, options);
  add_watch(program, options, watched_command);
  add_list(program, options);
}

}  // namespace truepeak::cli
