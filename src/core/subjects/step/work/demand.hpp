#pragma once

// What one call of an operation asks of any GPU.

#include <string>
#include <variant>

#include "core/evidence/timing.hpp"
#include "core/evidence/work.hpp"
#include "core/models/attention.hpp"
#include "core/models/convolution.hpp"
#include "core/records/profile.hpp"

namespace truepeak::core {

struct MatrixProduct {
  Shape shape;
  std::uint64_t batch = 1;
  Layout layout = Layout::nt;
  Alignment alignment;
};

// The memory-bound operations, by how they fuse and by what autocast does to them.
enum class Family {
  pointwise,
  cast,  // to another format
  copy,
  fill,
  join,       // of several tensors into one
  reduction,  // to something much smaller
  softmax,
  row_norm,    // over the last dimensions
  group_norm,  // over a group of channels
  batch_norm,
  pooling,
  gather,
  lists,
  generated,
};

struct Traffic {
  Family family = Family::pointwise;
  double elements = 0;  // of the largest tensor
  double width = 0;     // the bytes of an element of the main input
  double read = 0;      // bytes, in one pass
  double written = 0;
  double passes = 1;  // over what it reads
};

struct Demand {
  std::variant<std::monostate, MatrixProduct, Convolution, Attention, Traffic> work;  // nothing without shapes
  std::optional<Metric> arithmetic;                                                   // of the first three
  std::string shape;
  std::string format;

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&work);
  }
  template <typename Kind>
  [[nodiscard]] Kind* as() {
    return std::get_if<Kind>(&work);
  }
  [[nodiscard]] bool is_known() const { return work.index() != 0; }
  [[nodiscard]] double flops() const;
  [[nodiscard]] double bytes() const;
};

}  // namespace truepeak::core
