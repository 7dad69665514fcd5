#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/metric.hpp"

namespace truepeak::core {

enum class Bound { compute, memory, launch };

constexpr auto ids_of(Bound /*tag*/) { return std::to_array<std::string_view>({"compute", "memory", "launch"}); }

struct Prediction {
  std::string board;
  Metric metric = Metric::fp32;
  double seconds = 0;           // on a healthy board
  double roofline_seconds = 0;  // at its rated peaks
  Bound bound = Bound::compute;
  std::optional<double> flops;
  std::optional<double> bytes;
  double rate = 0;
  std::optional<double> memory_bytes;  // that the work needs, where that is known
  bool fits = true;                    // otherwise the times are those of a board with more memory, and are not shown
};

struct Forecast {
  std::string work;  // in words
  std::vector<Prediction> predictions;
  std::vector<std::string> notes;

  // Over that of the first board on which the work fits, as it must on this one.
  [[nodiscard]] double speed_of(const Prediction& prediction) const {
    return std::ranges::find(predictions, true, &Prediction::fits)->seconds / prediction.seconds;
  }
};

}  // namespace truepeak::core
