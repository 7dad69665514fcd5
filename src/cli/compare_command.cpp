#include "cli/compare_command.hpp"

#include "cli/compare_input.hpp"
#include "cli/console.hpp"
#include "cli/input.hpp"
#include "formats/json/comparison_json.hpp"
#include "report/comparison/comparison_report.hpp"

namespace truepeak::cli {

std::vector<std::string> inputs_of(const CompareCommand& command) {
  std::vector<std::string> inputs = command.files;
  for (const auto& path : {command.baseline, command.hosts_file}) {
    if (path) inputs.push_back(*path);
  }
  return inputs;
}

core::compare::Comparison compare_saved(const CompareCommand& command) {
  require_standard_input_once(inputs_of(command));
  core::compare::CompareRequest request{.tolerance = command.tolerance, .expected_gpus = command.expected_gpus};
  if (command.hosts_file) request.expected_hosts = read_hosts(*command.hosts_file);
  if (command.baseline) {
    request.baseline = read_runs({&*command.baseline, 1}, Prefer::whole);
    require_a_run(*request.baseline, "baseline");
  }
  request.runs = read_runs(command.files, Prefer::latest);
  // If every host is dead, that is the answer.
  if (command.files.empty() || !command.hosts_file) require_a_run(request.runs, "run to compare");
  return core::compare::compare_runs(request);
}

bool write_comparison(const core::compare::Comparison& comparison, const Output& output, bool verbose) {
  const report::Style style{use_colour(), verbose};
  return output.write(
      [&] { return report::render(comparison, style); },
      {{Format::json, [&] { return formats::to_json(comparison); }},
       {Format::html, [&] { return report::to_html(std::vector{report::page_of(comparison)}); }},
       {Format::markdown,
        [&] { return report::to_markdown(std::vector{report::page_of(report::anonymous(comparison))}); }},
       {Format::csv, [&] { return report::to_csv(comparison); }},
       {Format::prometheus, [&] { return report::to_prometheus(comparison); }}});
}

}  // namespace truepeak::cli
