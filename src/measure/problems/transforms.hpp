#pragma once

#include <complex>
#include <span>
#include <vector>

#include "core/records/result.hpp"
#include "measure/benchmarks.hpp"

namespace truepeak::measure {

// A batch of forward complex FFTs, out of place, with real and imaginary parts side by side.
template <typename Real>
class Transforms {
 public:
  // As many as fill `input_bytes`, and at least one.
  Transforms(const Benchmark& benchmark, std::uint64_t input_bytes, core::Data data);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] std::uint64_t length() const { return length_; }  // of each side
  [[nodiscard]] std::uint64_t points() const { return rank_ == 2 ? length_ * length_ : length_; }
  [[nodiscard]] std::uint64_t batch() const { return batch_; }
  [[nodiscard]] std::uint64_t values() const { return 2 * points() * batch_; }
  [[nodiscard]] core::Params params() const { return {{"length", length_}, {"batch", batch_}}; }
  [[nodiscard]] core::Footprint footprint() const;

  const std::vector<Real>& input();

  // By the defining sums: one random point from all outputs, and one random frequency from all inputs. Throws
  // WrongResult.
  void check(std::span<const Real> output);

 private:
  int rank_;
  std::uint64_t length_;
  std::uint64_t batch_;
  core::Data data_;
  std::vector<Real> input_;
  std::uint64_t known_frequency_ = 0;
  std::vector<std::complex<double>> known_outputs_;  // of each transform
};

}  // namespace truepeak::measure
