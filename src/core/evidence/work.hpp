#pragma once

#include <cstdint>
#include <optional>

#include "core/base/metric.hpp"
#include "core/base/quantity.hpp"
#include "core/base/shape.hpp"
#include "core/evidence/window.hpp"

namespace truepeak::core {

enum class HostMemory { pinned, pageable };

constexpr auto ids_of(HostMemory /*tag*/) {
  return ids_by_value<HostMemory>({{HostMemory::pinned, "pinned"}, {HostMemory::pageable, "pageable"}});
}

// The values in the inputs.
enum class Data { random, zeros, ones };

constexpr auto ids_of(Data /*tag*/) {
  return ids_by_value<Data>({{Data::random, "random"}, {Data::zeros, "zeros"}, {Data::ones, "ones"}});
}

// What was timed: a library call or a tuned benchmark, someone's own kernel, or a whole program. A bare count of
// operations may be of any of them.
enum class Code { tuned, own_kernel, program, any };

// What someone says of the work behind their number. Work of unknown size is taken to be large.
struct Work {
  Code code = Code::tuned;
  std::optional<Shape> shape;
  std::uint64_t batch = 1;
  Layout layout = Layout::nt;
  std::optional<int> alignment_bytes;  // where a log shows it; otherwise the shape's rows are packed
  std::optional<double> flops;
  std::optional<double> bytes;  // read plus written
  std::optional<double> size;   // of one buffer
  std::optional<Data> data;
  std::optional<HostMemory> host_memory;
  bool converts_inputs = false;  // a tensor multiply of FP32 matrices, which the library narrows as it goes
  bool by_kernel = false;        // a transfer that a kernel makes, and not a copy engine
  bool counted_once = false;     // the rate of a copy counts its size, not reads plus writes
  bool cold_cache = false;       // the L2 cache was emptied before each run
  bool gpu_timed = false;        // by the GPU's clock, with the work queued in advance, so without the host's time

  [[nodiscard]] bool may_be_a_program() const { return code == Code::program || code == Code::any; }
  [[nodiscard]] bool has_constant_data() const { return data.value_or(Data::random) != Data::random; }
};

// The operations of arithmetic, or the bytes of a transfer, in one run of the work.
std::optional<double> amount_of(const Work& work, Metric metric);

// What must be in the GPU's memory at once. A count of bytes does not say, since a kernel may move the same ones often.
std::optional<double> resident_bytes(const Work& work, Metric metric);

// The least that one run reads and writes.
std::optional<double> traffic_of(const Work& work, Metric metric);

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
