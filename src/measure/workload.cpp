#include "measure/workload.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "measure/multiply.hpp"
#include "platform/processors.hpp"

namespace truepeak::measure {

constexpr const char* shapes_need_a_gpu = "only a GPU can time a multiply of a chosen shape";

void require_available(std::uint64_t bytes) {
  const auto available = platform::available_memory_bytes();
  if (!available || bytes <= *available) return;
  throw CannotRun(fmt::format("too little memory: it needs {}, and {} is available",
                              core::format_bytes(static_cast<double>(bytes)),
                              core::format_bytes(static_cast<double>(*available))));
}

double require_close(std::span<const double> got, std::span<const double> expected, double tolerance,
                     std::string_view what, double least_scale) {
  if (got.size() != expected.size() || got.empty()) throw std::logic_error("a check has nothing to compare");
  const double scale =
      std::max(least_scale, std::sqrt(std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0) /
                                      static_cast<double>(expected.size())));
  double largest = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double error = std::abs(got[i] - expected[i]);
    if (!std::isfinite(error) || !(error <= tolerance * scale)) {
      throw WrongResult(fmt::format("{} {} is {:.9g}, not {:.9g}", what, i, got[i], expected[i]));
    }
    largest = std::max(largest, error);
  }
  return scale > 0 ? largest / scale : 0;
}

void Timer::repeat(const Work& work, const std::function<bool(const Timing&)>& more) {
  while (more(once(work, 0))) {
  }
}

std::vector<Timing> Timer::one_by_one(const Work& prepare, const Work& work, std::size_t times) {
  std::vector<Timing> timings;
  while (timings.size() < times) {
    prepare();
    timings.push_back(once(work, 0));
  }
  return timings;
}

std::unique_ptr<Multiply> Target::make_multiply(const MultiplyJob& /*job*/) { throw CannotRun(shapes_need_a_gpu); }

core::Shape Target::checkup_shape(const Benchmark& /*benchmark*/) const { throw CannotRun(shapes_need_a_gpu); }

}  // namespace truepeak::measure
