#pragma once

// What a kernel's name says. It is all that a trace has of a kernel in a CUDA graph.

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/metric.hpp"

namespace truepeak::core {

enum class KernelRole {
  multiply,
  convolution,
  attention,
  helper,    // prepares or finishes one of those three
  relayout,  // reorders an image's channels for a convolution
  communication,
  eager,      // one of PyTorch's own memory-bound kernels, which a compiler can fuse
  generated,  // a memory-bound kernel that a compiler wrote
  lists,      // works on a list of tensors, as an optimizer's kernels do
  copy,       // a copy or a memset, which is no kernel
  other,
};

struct KernelName {
  std::string full;
  std::string brief;  // without namespaces and parameters
  KernelRole role = KernelRole::other;
  std::optional<Metric> arithmetic;  // of a multiply, a convolution or attention
  int element_bytes = 4;             // of the narrowest real number that it names
  bool narrow_loads = false;         // a library's tensor kernel for misaligned rows
  bool picks_the_largest = false;
};

KernelName read_kernel_name(const std::string& name);

constexpr bool does_products(KernelRole role) { return role <= KernelRole::attention; }

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts);

}  // namespace truepeak::core
