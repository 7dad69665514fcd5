#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/evidence/evidence.hpp"

namespace truepeak::core {

// What someone means by --metric.
struct AskedMetric {
  Metric metric = Metric::fp32;
  std::optional<std::string> benchmark;  // where they named the library's multiply or the driver's copy
};

// "bf16" for a framework's name in lower case, such as "torch.bfloat16". Any other name stays as it is.
std::string_view as_format(std::string_view dtype);

// A metric's id, "gemm." with a format, "memory.memcpy", or a bare format. Throws BadInput.
AskedMetric read_metric(std::string_view text);

// Sets the metric and the benchmark of evidence that has its board and its work, to what would really run there, and
// returns the id of the result. What had to be assumed is added to `notes`.
std::string settle_metric(const AskedMetric& asked, Evidence& evidence, std::vector<std::string>& notes);

}  // namespace truepeak::core
