#include "measure/problems/transforms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "measure/problems/inputs.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {
namespace {

constexpr std::uint64_t usual_length = 4096;

using Phase = std::complex<double>;

// The inverse transform's factor for this frequency at this point.
Phase phase_of(std::uint64_t frequency, std::uint64_t point, std::uint64_t length) {
  return std::polar(
      1.0, 2 * std::numbers::pi * static_cast<double>(frequency * point % length) / static_cast<double>(length));
}

template <typename Real>
Phase weighted_sum(std::span<const Real> values, std::span<const Phase> phases) {
  double real = 0;
  double imaginary = 0;
  for (std::size_t i = 0; i < values.size() / 2; ++i) {
    real += values[2 * i] * phases[i].real() - values[2 * i + 1] * phases[i].imag();
    imaginary += values[2 * i] * phases[i].imag() + values[2 * i + 1] * phases[i].real();
  }
  return {real, imaginary};
}

// The sum that defines a transform, at one random place. At an odd place no two terms of a power of two have the same
// factor, so a wrong order shows.
class DefiningSum {
 public:
  DefiningSum(std::uint64_t rows, std::uint64_t length, bool forward) {
    QuickRandom generator = fresh_generator();
    const std::uint64_t row = (next_below(generator, rows) | 1U) % rows;
    const std::uint64_t column = (next_below(generator, length) | 1U) % length;
    place_ = row * length + column;
    const auto turned = [&](Phase phase) { return forward ? std::conj(phase) : phase; };
    while (within_.size() < std::min(length, usual_length))
      within_.push_back(turned(phase_of(within_.size(), column, length)));
    for (std::uint64_t down = 0; down < rows; ++down) {
      for (std::uint64_t across = 0; across < length; across += within_.size()) {
        pieces_.push_back({down * length + across, std::min<std::uint64_t>(within_.size(), length - across),
                           turned(phase_of(down, row, rows) * phase_of(across, column, length))});
      }
    }
  }

  [[nodiscard]] std::uint64_t place() const { return place_; }

  // Of the transform that starts these values.
  template <typename Real>
  [[nodiscard]] Phase over(std::span<const Real> values) const {
    Phase sum;
    for (const Piece& piece : pieces_)
      sum += piece.phase * weighted_sum<Real>(values.subspan(2 * piece.start, 2 * piece.count), within_);
    return sum;
  }

 private:
  // A factor is that of its piece of a row, times that of its place in the piece.
  struct Piece {
    std::uint64_t start;
    std::uint64_t count;
    Phase phase;
  };

  std::uint64_t place_ = 0;
  std::vector<Phase> within_;
  std::vector<Piece> pieces_;
};

}  // namespace

template <typename Real>
Transforms<Real>::Transforms(const Benchmark& benchmark, std::uint64_t input_bytes, core::Data data)
    : rank_(benchmark.id == "fft.2d" ? 2 : 1),
      length_(benchmark.chosen.size.value_or(usual_length)),
      batch_(std::max<std::uint64_t>(1, input_bytes / (2 * sizeof(Real) * points()))),
      data_(data) {
  // With a back end's copies of the input and the output.
  require_available(3 * values() * sizeof(Real));
}

template <typename Real>
core::Footprint Transforms<Real>::footprint() const {
  return {.operations = 5 * static_cast<double>(points() * batch_) * std::log2(static_cast<double>(points())),
          .bytes = static_cast<double>(2 * values() * sizeof(Real))};
}

template <typename Real>
const std::vector<Real>& Transforms<Real>::input() {
  if (input_.empty()) input_ = uniform_inputs<Real>(values(), data_);
  return input_;
}

template <typename Real>
void Transforms<Real>::check(std::span<const Real> output) {
  constexpr double tolerance = 160 * std::numeric_limits<Real>::epsilon();
  const auto count = static_cast<double>(points());
  const std::span<const Real> original = input();
  const DefiningSum back(points() / length_, length_, false);
  for (std::uint64_t transform = 0; transform < batch_; ++transform) {
    const std::uint64_t first = 2 * transform * points();
    const std::uint64_t at = first + 2 * back.place();
    const double error = std::abs(back.over(output.subspan(first)) / count - Phase(original[at], original[at + 1]));
    if (!(error <= tolerance))
      throw WrongResult(fmt::format("the inverse of transform {} differs from its input by {:.3g}", transform, error));
  }

  // The way back sees every output but only one input. Constant inputs have all their energy, and so their rounding
  // errors, in a few frequencies.
  if (data_ != core::Data::random) return;
  if (known_outputs_.empty()) {
    const DefiningSum forth(points() / length_, length_, true);
    known_frequency_ = forth.place();
    for (std::uint64_t transform = 0; transform < batch_; ++transform)
      known_outputs_.push_back(forth.over(original.subspan(2 * transform * points())));
  }
  for (std::uint64_t transform = 0; transform < batch_; ++transform) {
    const std::uint64_t at = 2 * (transform * points() + known_frequency_);
    const double error = std::abs(known_outputs_[transform] - Phase(output[at], output[at + 1]));
    if (!(error <= tolerance * std::sqrt(count)))
      throw WrongResult(fmt::format("frequency {} of transform {} is {:.3g} off", known_frequency_, transform, error));
  }
}

template class Transforms<float>;
template class Transforms<double>;

}  // namespace truepeak::measure
