#include "core/subjects/benchmark/prediction.hpp"

#include <algorithm>

#include "core/catalog/peaks.hpp"
#include "core/subjects/benchmark/accounting.hpp"

namespace truepeak::core {

Prediction predict(const Evidence& e) {
  const Timing time = with_timing(e).timing.value();
  const double amount = amount_of(e.work, e.metric).value();
  const double rate = healthy_range(e).usual;
  return {.board = e.board.name,
          .metric = e.metric,
          .seconds = amount / rate,
          .roofline_seconds = std::max(amount / peak(e.board, e.metric).value(), time.traffic_seconds),
          .bound = time.total_seconds > 2 * time.with_misalignment_seconds ? Bound::launch
                   : time.roofline_seconds > time.arithmetic_seconds       ? Bound::memory
                                                                           : Bound::compute,
          .flops = is_compute(e.metric) ? std::optional(amount) : std::nullopt,
          .bytes = traffic_of(e.work, e.metric),
          .rate = rate};
}

}  // namespace truepeak::core
