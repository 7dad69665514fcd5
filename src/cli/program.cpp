#include "cli/program.hpp"

#include <algorithm>

#include "app/checkup/run.hpp"
#include "app/checkup/selection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/input.hpp"
#include "cli/out_of_memory.hpp"
#include "cli/output/console.hpp"
#include "cli/output/run_output.hpp"
#include "core/catalog/board_names.hpp"
#include "core/catalog/catalog.hpp"
#include "core/subjects/device/device_verdict.hpp"
#include "formats/json/json.hpp"
#include "platform/interrupt.hpp"
#include "platform/terminal.hpp"
#include "query/language/answers.hpp"
#include "query/links/link_answers.hpp"
#include "query/question.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::cli {
namespace {

template <typename Answer>
Status deliver(const Answer& answer, const Output& output) {
  return status_of_writing(
      output.write([&] { return report::render(answer); }, {{Format::json, [&] { return formats::to_json(answer); }}}));
}

bool finds(const core::AnyRun& run, const std::vector<std::string>& fail_on) {
  const auto listed = [&](std::string_view id) { return std::ranges::count(fail_on, id) > 0; };
  return std::ranges::any_of(core::devices_of<core::DeviceRun>(run), [&](const core::DeviceRun* device) {
    // The device's own verdict also holds its counters, and what was not tested.
    if (listed(id_of(verdict_on_counters(*device))) ||
        (verdict_of(*device) == core::Verdict::unknown && listed("unknown")))
      return true;
    return std::ranges::any_of(device->results, [&](const core::Result& result) {
      const auto verdict = counted_verdict(*device, result);
      return result.failed() ? listed("failed") : verdict && listed(id_of(*verdict));
    });
  });
}

template <typename Run, typename Request>
AnyOutcome with_progress(app::Outcome<Run> (*command)(const Request&, const app::Observer&), const Request& request,
                         const RunOutput& output) {
  platform::catch_interrupts();
  auto [run, unmet, found_no_gpu] = output.noting_failure<Run>([&] {
    const ProgressLine progress;
    return command(request, {[&](auto... step) { progress.show(step...); }, platform::interrupted});
  });
  return {std::move(run), std::move(unmet), found_no_gpu};
}

Status conclude(const AnyOutcome& outcome, bool verbose, const std::vector<std::string>& fail_on,
                const RunOutput& output) {
  const Saved saved = output.save(outcome);
  const bool printed = output.print(outcome.run, verbose);
  for (const core::Error& error : outcome.unmet) print_error(error);
  for (const core::Error& warning : saved.warnings) print_warning(warning);
  if (!saved.written || !printed) return Status::write_failed;
  if (platform::interrupted()) {
    print_error(core::Error("interrupted"));
    return Status::interrupted;
  }
  if (!outcome.unmet.empty()) return Status::unusable;
  if (finds(outcome.run, fail_on)) return Status::found;
  // Status 0 promises that the file is this run's.
  return status_of_writing(!saved.older_json_stays);
}

Status execute(const RunCommand& command, const Options& options) {
  const RunOutput output(options);
  app::RunRequest request = command.request;
  if (!command.matrix_files.empty()) request.benchmarks = app::with_spmv(request.benchmarks);
  request.matrices = read_matrices(command.matrix_files);
  return conclude(with_progress(app::run, request, output), options.verbose, command.fail_on, output);
}

Status execute(const GemmCommand& command, const Options& options) {
  const RunOutput output(options);
  app::GemmRequest request = command.request;
  auto defaults = command.defaults;
  defaults.data = request.plan.data;
  if (command.find) {
    request.find = defaults;
  } else {
    request.jobs = read_jobs(command.shapes, command.files, defaults);
  }
  return conclude(with_progress(app::gemm, request, output), options.verbose, {"failed"}, output);
}

Status execute(const SweepCommand& command, const Options& options) {
  const RunOutput output(options);
  if (command.replay) return conclude({read_sweep(*command.replay)}, options.verbose, {}, output);
  return conclude(with_progress(app::sweep, command.request, output), options.verbose, {"failed"}, output);
}

Status execute(const app::WatchRequest& request, const Options& options) {
  const RunOutput output(options);
  return conclude(with_progress(app::watch_for_a_while, request, output), options.verbose, {}, output);
}

Status execute(const ListCommand& command, const Options& options) {
  const Output output(options);
  return command.boards ? deliver(core::boards(), output) : deliver(app::take_inventory(), output);
}

Status execute(const SpecCommand& command, const Options& options) {
  const Output output(options);
  return deliver(
      core::specification_of(command.name ? core::find_board(*command.name) : app::local_board(), command.clock_mhz),
      output);
}

// --model names a file where there is one, and otherwise a model of the catalog.
template <typename Request>
Request with_model_file(Request request) {
  if (const auto& name = request.language.settings.model_name) request.language.model_file = read_model_file(*name);
  return request;
}

Status execute(const ExplainCommand& command, const Options& options) {
  const Output output(options);
  const core::Explanation explanation = query::explain(with_model_file(command.question), read_files(command.files));
  const report::Style style{use_colour(), options.verbose};
  return status_of_writing(
      output.write([&] { return report::render(explanation, style); }, renderers_of(explanation, options.all_series)));
}

Status execute(const query::PredictRequest& request, const Options& options) {
  const Output output(options);
  if (request.links.any()) return deliver(query::predict_collective(request), output);
  if (request.language.any()) return deliver(query::predict_language(with_model_file(request)), output);
  return deliver(query::predict(request), output);
}

Status execute(const PrintCommand& command, const Options& options) {
  const Output output(options);
  return status_of_writing(output.write([&] { return command.text; }, {}));
}

}  // namespace

int run_program(const std::vector<std::string>& arguments) {
  const auto exit_status = [&](Status status) {
    return static_cast<int>(runs_a_command(arguments) ? Status::watch_failed : status);
  };
  const auto failure = [&](const core::Error& error, Status status) {
    print_error(error);
    return exit_status(status);
  };
  exit_when_out_of_memory(exit_status(Status::out_of_memory));
  try {
    platform::prepare_standard_streams();
    platform::survive_failed_writes();
    const Options options = parse_options(arguments);
    if (runs_a_command(arguments) && takes_standard_output(options.destinations))
      throw core::BadInput("standard output belongs to the command that truepeak runs", "give a file instead of -");
    if (const auto* watch = std::get_if<app::WatchRequest>(&options.command); watch != nullptr && !watch->duration)
      return run_under_watch(*watch, options);
    if (const auto* profile = std::get_if<ProfileCommand>(&options.command);
        profile != nullptr && !profile->recording.command.empty())
      return run_under_profile(*profile, options);
    return static_cast<int>(
        std::visit([&](const auto& command) { return execute(command, options); }, options.command));
  } catch (const app::CannotStart& error) {
    print_error(error);
    return static_cast<int>(error.missing ? Status::not_found : Status::not_executable);
  } catch (const core::BadInput& error) {
    return failure(error, Status::bad_input);
  } catch (const core::DeviceUnusable& error) {
    return failure(error, Status::unusable);
  } catch (const std::exception& error) {
    if (is_out_of_memory(error)) {
      print_out_of_memory();
      return exit_status(Status::out_of_memory);
    }
    return failure(core::Error(error.what(), "this is a bug in truepeak; please report it"), Status::internal_error);
  }
}

}  // namespace truepeak::cli
