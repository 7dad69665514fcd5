#pragma once

#include <optional>

#include "core/base/quantity.hpp"
#include "core/evidence/details.hpp"

namespace truepeak::core {

// What one call of a workload computes and moves. It follows from the problem or from an experiment, never from the
// result, and is saved among the result's details.
struct Footprint {
  std::optional<double> operations;
  std::optional<double> bytes;  // the least that it reads and writes
  std::optional<double> pixels;
  std::optional<double> interactions;
  std::optional<double> passes;            // over all those bytes
  std::optional<double> gathered_bytes;    // the sectors that scattered reads fetch
  std::optional<double> gathered_span;     // the bytes that they are scattered over
  std::optional<double> minimal_seconds;   // the same call on next to no data
  std::optional<double> serial_seconds;    // in steps that wait for each other, which more SMs cannot shorten
  std::optional<double> transfer_seconds;  // of its inputs to the GPU and its outputs back, from pinned memory

  // What a rate in this unit counts.
  [[nodiscard]] double amount(Unit unit = Unit::operations_per_second) const {
    return (unit == Unit::pixels_per_second ? pixels : unit == Unit::bytes_per_second ? bytes : operations).value();
  }
};

Details details_of(const Footprint& footprint);

// Nothing for work that is no call of a known size.
std::optional<Footprint> footprint_in(const Details& details);

}  // namespace truepeak::core
