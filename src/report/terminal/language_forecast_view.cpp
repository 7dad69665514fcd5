// The output of `predict` for a language model.

#include <fmt/core.h>

#include "report/layout/table.hpp"
#include "report/terminal/parts.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::report {
namespace {

std::string tokens_cell(const core::LanguagePrediction& prediction, core::TokenPhase phase) {
  if (!prediction.rates.contains(phase)) return {};
  const core::TokenRange& range = prediction.rates.at(phase);
  return fmt::format("{} ({}-{})", core::format_number(range.usual), core::format_number(range.low),
                     core::format_number(range.high));
}

}  // namespace

std::string render(const core::LanguageForecast& forecast) {
  Table table{{{.title = "Board", .name = true},
               {"Fits"},
               {"Context", true},
               {"Decode", true},
               {"Prefill", true},
               {"Training", true}}};
  for (const core::LanguagePrediction& each : forecast.predictions) {
    const bool counted = each.gpus > 1 && each.board.find('+') == std::string::npos;
    table.rows.push_back({counted ? fmt::format("{} x {}", each.gpus, each.board) : each.board,
                          each.fits ? "yes" : "no",
                          each.longest_context > 0 ? fmt::format("{:.0f}", each.longest_context.value()) : "",
                          tokens_cell(each, core::TokenPhase::decode), tokens_cell(each, core::TokenPhase::prefill),
                          tokens_cell(each, core::TokenPhase::train)});
  }
  const char* legend =
      forecast.phase == core::TokenPhase::train
          ? "The rates are in tokens a second, at the MFUs of published runs. Fits says whether the weights, their "
            "gradients and Adam's state do; activations need more."
          : "The rates are in tokens a second, and nine healthy results in ten lie in the brackets. The context is the "
            "longest with which all of the model fits.";
  return wrap(printable(forecast.work)) + "\n" + table_text(table) + "\n" + wrap(legend) + note_lines(forecast.notes);
}

}  // namespace truepeak::report
