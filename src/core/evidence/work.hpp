#pragma once

#include <cstdint>
#include <optional>

#include "core/base/metric.hpp"
#include "core/base/shape.hpp"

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

  [[nodiscard]] bool may_be_a_program() const { return code == Code::program || code == Code::any; }
  [[nodiscard]] bool has_constant_data() const { return data.value_or(Data::random) != Data::random; }
};

// The operations of arithmetic, or the bytes of a transfer, in one run of the work.
std::optional<double> amount_of(const Work& work, Metric metric);

// What must be in the GPU's memory at once. A count of bytes does not say, since a kernel may move the same ones often.
std::optional<double> resident_bytes(const Work& work, Metric metric);

// The least that one run reads and writes.
std::optional<double> traffic_of(const Work& work, Metric metric);

}  // namespace truepeak::core
