#pragma once

// What can be swept, and what a value on its axis means.

#include <optional>
#include <string>
#include <string_view>

#include "core/records/sweep.hpp"

namespace truepeak::core {

enum class Subject { multiply, transform, buffer, latency, transfer, blocks, roofline };

// Nothing if the benchmark cannot be swept over this axis.
std::optional<Subject> subject_of(std::string_view id, Axis axis);

constexpr bool counts_bytes(Subject subject) {
  return subject == Subject::buffer || subject == Subject::latency || subject == Subject::transfer;
}

// The swept value's key in a result's params.
std::string_view parameter_of(Subject subject);

// How many buffers of the swept size the benchmark works on.
int buffers_of(std::string_view id);

// The operations or bytes of one call at this value, where the value alone gives them.
std::optional<double> call_work(std::string_view id, Subject subject, double value);

// "24 MiB", "4097", "19.5".
std::string value_text(Subject subject, double value);

}  // namespace truepeak::core
