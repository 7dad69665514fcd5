#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/ids.hpp"

namespace truepeak::core {

// C[m,n] = A[m,k] B[n,k]ᵀ, row-major.
struct Shape {
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;

  bool operator==(const Shape&) const = default;

  [[nodiscard]] double operations() const {
    return 2.0 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }
};

std::string to_string(Shape shape);  // "MxNxK"

// How A and B of a multiply are stored, row-major: `n` as they stand in A[M,K] B[K,N], and `t` transposed. A linear
// layer is `nt`.
enum class Layout { nt, nn, tn, tt };

constexpr auto ids_of(Layout /*tag*/) {
  using enum Layout;
  return ids_by_value<Layout>({{nt, "nt"}, {nn, "nn"}, {tn, "tn"}, {tt, "tt"}});
}

constexpr bool a_rows_along_k(Layout layout) { return id_of(layout).front() == 'n'; }
constexpr bool b_rows_along_k(Layout layout) { return id_of(layout).back() == 't'; }

struct ShapeLimits {
  int sms = 0;
  double operations = 0;  // in one multiply, which keeps it short
  std::uint64_t bytes = 0;
  int input_bits = 0;
  int output_bits = 0;
};

std::uint64_t footprint(Shape shape, int input_bits, int output_bits);

// A shape that lets a library show its best: its tiles fill whole waves of SMs, and k is long enough
// to hide the start and the end of a tile. Nothing if no such shape fits into `limits.bytes`.
std::optional<Shape> whole_wave_shape(const ShapeLimits& limits);

}  // namespace truepeak::core
