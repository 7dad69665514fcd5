// The output of `predict`.

#include <fmt/core.h>

#include "report/layout/table.hpp"
#include "report/terminal/terminal.hpp"

namespace truepeak::report {

std::string render(const core::Forecast& forecast) {
  Table table{{{"Board"}, {"At the peak", true}, {"Expected", true}, {"Rate", true}, {"Limit"}, {"Speed", true}}};
  for (const core::Prediction& each : forecast.predictions) {
    if (!each.fits) {
      table.rows.push_back({each.board, "does not fit"});
      continue;
    }
    table.rows.push_back({each.board, core::format_seconds(each.roofline_seconds), core::format_seconds(each.seconds),
                          core::format_quantity(each.rate, each.metric), std::string(id_of(each.bound)),
                          forecast.predictions.size() > 1 ? core::format_number(forecast.speed_of(each)) : ""});
  }
  return wrap(forecast.work) + "\n" + table_text(table) + "\n" +
         wrap(
             "The first time follows from the data sheet alone. The expected time is what tuned code takes on a "
             "healthy board, which may run above its rated clock.") +
         note_lines(forecast.notes);
}

}  // namespace truepeak::report
