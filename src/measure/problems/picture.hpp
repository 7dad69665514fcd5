#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/records/result.hpp"
#include "measure/benchmarks.hpp"

namespace truepeak::measure {

enum class ImageOperation { convolve, resize, colour, histogram };

// A square image with packed rows, and an operation on it.
class Picture {
 public:
  static constexpr int filter_side = 5;
  static constexpr int bins = 256;

  // About `input_bytes` large.
  Picture(const Benchmark& benchmark, std::uint64_t input_bytes, core::Data data);

  [[nodiscard]] ImageOperation operation() const { return operation_; }
  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] int row_bytes() const;
  // A histogram is one row of counts.
  [[nodiscard]] int output_rows() const;
  [[nodiscard]] int output_row_bytes() const;
  [[nodiscard]] std::uint64_t input_bytes() const;
  [[nodiscard]] std::uint64_t output_bytes() const;
  [[nodiscard]] core::Params params() const;
  [[nodiscard]] core::Footprint footprint() const;

  const std::vector<std::uint8_t>& input();
  [[nodiscard]] const std::vector<float>& filter() const { return filter_; }

  // Works out the first and last row of the output and a sample of the others. Throws WrongResult.
  void check(const std::function<std::vector<std::uint8_t>(int row)>& output_row);

  // Each value of one row, before it is rounded to the output's format.
  std::vector<double> expected_row(int row);

 private:
  [[nodiscard]] double byte_at(int row, int column) const;
  [[nodiscard]] double convolved(int row, int column) const;

  ImageOperation operation_;
  int side_;
  core::Data data_;
  std::vector<float> filter_;
  std::vector<std::uint8_t> input_;
  std::vector<double> counts_;
};

}  // namespace truepeak::measure
