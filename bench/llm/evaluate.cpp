// Gives fit.py the program's own predictions for other tables of engines, so that the model exists once.
//
// Its input is blocks of lines, each ended by an empty one. The first has the arguments of `truepeak predict` for each
// rate, separated by tabs. Each further block is a table of engines, and is answered with one line of numbers: for each
// rate its prediction, its uncertainty, and whether the work fits.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "cli/options/options.hpp"
#include "core/base/text.hpp"
#include "core/subjects/language/setup.hpp"
#include "query/language/answers.hpp"

namespace truepeak {
namespace {

std::string next_block() {
  std::string block;
  for (std::string line; std::getline(std::cin, line) && !line.empty();) block += line + "\n";
  return block;
}

std::optional<core::language::Setup> setup_in(std::string_view line) {
  const auto words = core::split(line, '\t');
  const auto request = std::get<query::PredictRequest>(cli::parse_options({words.begin(), words.end()}).command);
  const auto boards = query::machines_of(request).front().readings.front();
  std::vector<std::string> notes;
  const auto described = query::work_of(request.language, query::typed_model(request.language), false, notes);
  return core::language::setup_of(described.work, core::language::rates_of(boards, {}));
}

void serve() {
  std::vector<std::optional<core::language::Setup>> setups;
  const std::string rates = next_block();
  for (const std::string_view line : core::split(rates, '\n')) {
    if (!line.empty()) setups.push_back(setup_in(line));
  }
  for (std::string table = next_block(); !table.empty(); table = next_block()) {
    const auto engines = core::read_engines(table);
    for (auto& setup : setups) {
      if (!setup) {
        fmt::print("nan nan 0 ");
        continue;
      }
      setup->work.engine.costs = std::ranges::find(engines, setup->work.engine.id, &core::Engine::id)->costs;
      const core::PassTime time = setup->time();
      fmt::print("{} {} {:d} ", 1 / time.total(), uncertainty_of(setup->work, setup->gpus.size(), time),
                 !setup->placement.spilled);
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace truepeak

int main() {
  try {
    truepeak::serve();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
