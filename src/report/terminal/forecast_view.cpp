// The output of `predict`.

#include <fmt/core.h>

#include <algorithm>

#include "report/terminal/terminal.hpp"

namespace truepeak::report {

std::string render(const core::Forecast& forecast) {
  std::size_t width = 5;
  for (const core::Prediction& prediction : forecast.predictions) width = std::max(width, prediction.board.size());
  const bool several = forecast.predictions.size() > 1;
  const auto line = [&](std::string_view board, std::string_view roofline, std::string_view time, std::string_view rate,
                        std::string_view bound, std::string_view ratio) {
    return without_trailing_spaces(fmt::format("{:<{}}{:>10}{:>10}{:>15}  {:<8}{:>6}", board, width, roofline, time,
                                               rate, bound, several ? ratio : "")) +
           "\n";
  };
  std::string text = wrap(forecast.work) + "\n" + line("board", "roofline", "expect", "rate", "bound", "speed");
  for (const core::Prediction& prediction : forecast.predictions) {
    if (!prediction.fits) {
      text += fmt::format("{:<{}}  does not fit\n", printable(prediction.board), width);
      continue;
    }
    text += line(printable(prediction.board), core::format_seconds(prediction.roofline_seconds),
                 core::format_seconds(prediction.seconds), core::format_quantity(prediction.rate, prediction.metric),
                 id_of(prediction.bound), core::format_number(forecast.speed_of(prediction)));
  }
  text += "\n" + wrap("The roofline is at the rated peaks; expect is what tuned code gets on a healthy board.");
  return text + note_lines(forecast.notes);
}

}  // namespace truepeak::report
