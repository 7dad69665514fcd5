#include <fmt/format.h>

#include <algorithm>

#include "app/gemm/gemm.hpp"
#include "app/sweep/sweep.hpp"
#include "core/base/text.hpp"

namespace truepeak::app {
namespace {

std::vector<core::Axis> axes_of(std::string_view id) {
  std::vector<core::Axis> axes{core::Axis::size, core::Axis::block, core::Axis::intensity};
  std::erase_if(axes, [&](core::Axis axis) { return !core::subject_of(id, axis); });
  return axes;
}

const measure::Benchmark& sweepable_named(const std::string& id) {
  bool exists = false;
  for (const measure::Benchmark& benchmark : measure::all_benchmarks()) {
    exists = exists || benchmark.id == id;
    if (benchmark.id == id && !axes_of(id).empty()) return benchmark;
  }
  const auto nearest = core::nearest_names(id, sweep_names());
  throw core::BadInput(fmt::format("there is no sweep of '{}'", id),
                       exists || nearest.empty() ? "`truepeak sweep --help` lists the sweeps"
                                                 : fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '")));
}

core::Metric precision_named(const std::string& format) {
  const auto metric = core::from_id<core::Metric>(core::lower_case(format));
  if (metric == core::Metric::fp32 || metric == core::Metric::fp64) return *metric;
  throw core::BadInput(fmt::format("--metric cannot be '{}' here", format), "give fp32 or fp64");
}

}  // namespace

std::vector<std::string> sweep_names() {
  std::vector<std::string> names{"roofline"};
  for (const measure::Benchmark& benchmark : measure::all_benchmarks()) {
    if (!axes_of(benchmark.id).empty()) names.emplace_back(benchmark.id);
  }
  return names;
}

SweepRequest sweep_named(std::string_view name, std::optional<core::Axis> axis,
                         const std::optional<std::string>& format) {
  std::string id = core::lower_case(name);
  const bool takes_format = id == "gemm" || id == "roofline" || core::in_group(id, "fft");
  if (id == "gemm") id = multiply_benchmark(format.value_or("bf16"));
  if (id == "roofline") id = id_of(precision_named(format.value_or("fp32")));
  const measure::Benchmark& benchmark = sweepable_named(id);
  if (format && !takes_format)
    throw core::BadInput(fmt::format("{} takes no --metric", id), "it goes with gemm, roofline, fft.1d and fft.2d");

  const auto axes = axes_of(id);
  const core::Axis over = axis.value_or(axes.front());
  const auto subject = core::subject_of(id, over);
  if (!subject) {
    std::vector<std::string_view> names;
    std::ranges::transform(axes, std::back_inserter(names), core::id_of<core::Axis>);
    throw core::BadInput(fmt::format("{} cannot be swept over {}", id, id_of(over)),
                         fmt::format("give --over {}", fmt::join(names, " or ")));
  }
  const auto metric = subject == core::Subject::transform && format ? precision_named(*format) : benchmark.metric;
  return {.topic = {id, *subject, metric}, .axis = over};
}

}  // namespace truepeak::app
