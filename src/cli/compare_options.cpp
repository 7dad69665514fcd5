#include "cli/compare_options.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace truepeak::cli {
namespace {

// 5%, 5 and 0.05 are the same. Between 0.25 and 1 a bare number could well be either.
double read_tolerance(const std::string& typed, std::vector<std::string>& notes) {
  if (core::parse_number<double>(typed.substr(0, typed.find('%'))) == 0) return 0;
  const double number = core::read_quantity("--tolerance", typed, {core::Dimension::share}, notes).value;
  const bool bare = typed.find('%') == std::string::npos;
  const double share = bare && number >= 1 ? number / 100 : number;
  if (share >= 1 || (bare && number > 0.25 && number < 1)) {
    throw core::BadInput(fmt::format("--tolerance {} is {}", typed, share >= 1 ? "too large" : "ambiguous"),
                         "give a percentage below 100, as in 5%");
  }
  return share;
}

}  // namespace

CLI::App* add_compare(CLI::App& program, CompareCommand& compare, std::vector<std::string>& notes) {
  CLI::App* command = program.add_subcommand("compare", "Set saved runs side by side, or find the slow GPU in a fleet");
  const Flags flags(*command, notes);
  command->add_option("FILE", compare.files, "What --json saved, or a folder of such files")->type_name("");
  auto* baseline =
      command->add_option("--baseline", compare.baseline, "Fail on results slower than this run's, or this folder's")
          ->type_name("FILE");
  flags
      .text("--tolerance", "SHARE", "How much slower than the baseline passes; default: 5%",
            [&compare, &notes](const std::string& typed) { compare.tolerance = read_tolerance(typed, notes); })
      ->needs(baseline);
  command->add_option("--expect-hosts", compare.hosts_file, "Fail if a host of this list has no run")
      ->type_name("FILE");
  command->add_option("--expect-gpus", compare.expected_gpus, "Fail if a host has fewer than N GPUs")
      ->check(CLI::Range(0, 4096).description(""))
      ->type_name("N");
  flags.fail_on(compare.fail_on);
  command->add_flag("-v,--verbose", compare.verbose, "Print every row");
  command->footer(
      "Examples:\n"
      "  truepeak compare before.json after.json\n"
      "  truepeak compare --baseline good.json --tolerance 3% new.json\n"
      "  truepeak compare results/ --expect-hosts hosts.txt --html fleet.html");
  return command;
}

}  // namespace truepeak::cli
