#include "measure/problems/bodies.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "measure/problems/inputs.hpp"
#include "measure/problems/softening.hpp"
#include "measure/workload.hpp"

namespace truepeak::measure {
namespace {

template <typename Real>
std::array<double, 3> acceleration_of(std::size_t body, std::span<const Real> input) {
  const std::size_t count = input.size() / 4;
  std::array<double, 3> sum{};
  for (std::size_t other = 0; other < count; ++other) {
    const double mass = input[3 * count + other];
    std::array<double, 3> way{};
    double square = softening * mass;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      way[axis] = static_cast<double>(input[axis * count + other]) - input[axis * count + body];
      square += way[axis] * way[axis];
    }
    const double pull = mass / (square * std::sqrt(square));
    for (std::size_t axis = 0; axis < 3; ++axis) sum[axis] += pull * way[axis];
  }
  return sum;
}

}  // namespace

template <typename Real>
core::Footprint Bodies<Real>::footprint() const {
  constexpr double operations_an_interaction = 20;
  const auto count = static_cast<double>(count_);
  return {.operations = operations_an_interaction * count * count,
          .bytes = (4 + 3) * count * sizeof(Real),
          .interactions = count * count};
}

template <typename Real>
const std::vector<Real>& Bodies<Real>::input() {
  if (!input_.empty()) return input_;
  input_ = uniform_inputs<Real>(4 * count_, data_);
  for (Real& mass : std::span(input_).last(count_)) mass = data_ == core::Data::random ? 1 + mass / 2 : 1;
  return input_;
}

template <typename Real>
void Bodies<Real>::check(std::span<const Real> sums, std::uint64_t steps) {
  constexpr std::size_t sampled = 48;
  if (!std::ranges::all_of(sums, [](Real value) { return std::isfinite(value); }))
    throw WrongResult("an acceleration is not a finite number");
  QuickRandom generator = fresh_generator();
  std::vector<std::size_t> sample{0, count_ - 1};
  while (sample.size() < sampled) sample.push_back(next_below(generator, count_));

  std::vector<double> got;
  std::vector<double> expected;
  for (const std::size_t body : sample) {
    const auto right = acceleration_of<Real>(body, input());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double sum = 0;
      for (std::size_t at = axis * count_ + body; at < sums.size(); at += 3 * count_) sum += sums[at];
      got.push_back(sum / static_cast<double>(steps));
      expected.push_back(right[axis]);
    }
  }
  require_close(got, expected, sizeof(Real) == 8 ? 1e-10 : 5e-4, "sampled acceleration", 1);
}

template class Bodies<float>;
template class Bodies<double>;

}  // namespace truepeak::measure
