#pragma once

// Which values a sweep measures.

#include <span>

#include "core/catalog/device.hpp"
#include "core/subjects/sweep/subject.hpp"

namespace truepeak::core {

// What the user set. The rest is chosen to suit the device.
struct SweepRange {
  std::optional<double> from;
  std::optional<double> to;
  std::optional<double> step;    // added
  std::optional<double> factor;  // or multiplied by
};

struct SweepTopic {
  std::string id;
  Subject subject = Subject::buffer;
  std::optional<Metric> metric;
};

// Throws BadInput for a range that no device could run.
void check_range(const SweepTopic& topic, const SweepRange& range);

// Ascending, and each one a value that the benchmark takes. Throws BadInput if they are too many.
std::vector<double> sweep_values(const SweepTopic& topic, const SweepRange& range, const Device& device,
                                 std::span<const Cache> caches);

// One FMA for each value read gives this many operations a byte.
constexpr double least_intensity(Metric metric) { return 2 / element_bytes(metric).input; }

}  // namespace truepeak::core
