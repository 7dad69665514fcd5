#include <fmt/core.h>

#include <bit>

#include "core/models/kernels.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {
namespace {

constexpr double least_transform_cliff = 0.12;

double transform_bytes(const Swept& swept, std::size_t point) {
  const double length = swept.curve[point].at;
  return (swept.id == "fft.2d" ? length : 1) * length * 2 * element_bytes(swept.results[point]->metric.value()).input;
}

// Between other lengths than powers of two, the prime factors decide too.
bool differ_only_in_size(const Cliff& cliff) {
  return std::has_single_bit(static_cast<std::uint64_t>(cliff.before.at)) &&
         std::has_single_bit(static_cast<std::uint64_t>(cliff.after.at));
}

void name_by_kernels(const Swept& swept, Fall fall, Cliff& cliff) {
  const auto before = swept.detail(fall.before, "kernels");
  const auto after = swept.detail(fall.after, "kernels");
  if (!before || !after) return;
  const double bytes = transform_bytes(swept, fall.after);
  const double shared = shared_memory_kib(swept.board) * 1024;
  const std::string sizes = fmt::format("transform needs {}, and a block can have only {} of shared memory",
                                        value_text(Subject::buffer, bytes), value_text(Subject::buffer, shared));
  if (*after == 1 && transform_bytes(swept, fall.before) <= shared && bytes > shared && differ_only_in_size(cliff))
    name_cliff(cliff, Mechanism::outgrows_chip, "a transform outgrows shared memory",
               "it still takes one kernel, but one " + sizes);
  if (*after <= *before) return;
  const std::string counts = fmt::format("a call takes {:.0f} kernels, not {:.0f}", *after, *before);
  // A transform needs room to exchange its values, beside the values themselves.
  if (*before == 1 && bytes > shared / 2 && differ_only_in_size(cliff)) {
    name_cliff(cliff, Mechanism::outgrows_chip, "a transform no longer fits on chip",
               counts + ", so the data passes through memory again. One " + sizes);
  }
  name_cliff(cliff, Mechanism::another_pass, "another pass over the data", counts);
}

// In a large batch each core works on a transform of its own, from one buffer into another.
void name_by_core_cache(const Swept& swept, Fall fall, Cliff& cliff) {
  const Params& params = swept.results[fall.after]->params;
  const auto* batch = params.contains("batch") ? std::get_if<std::uint64_t>(&params.at("batch")) : nullptr;
  const int cores = swept.device.cpu.value().cores;
  if (batch == nullptr || *batch < static_cast<std::uint64_t>(cores)) return;
  for (const Cache& cache : swept.sweep.caches) {
    const double room = static_cast<double>(cache.bytes) / cores;
    const double bytes = 2 * transform_bytes(swept, fall.after);
    if (2 * transform_bytes(swept, fall.before) > room || bytes < room) continue;
    name_cliff(cliff, Mechanism::leaves_cache, "a transform outgrows " + cache.name,
               fmt::format("its input and output take {}, and there is {} of {} for each core",
                           value_text(Subject::buffer, bytes), value_text(Subject::buffer, room), cache.name));
  }
}

}  // namespace

// Each length has a plan of its own, so one low point is a finding.
std::vector<Cliff> transform_cliffs(const Swept& swept) {
  std::vector<Cliff> cliffs;
  for (Fall fall{0, 1}; fall.after < swept.curve.size(); ++fall.before, ++fall.after) {
    // Where the evidence itself changes, a smaller fall is no accident.
    const bool more_kernels = swept.detail(fall.after, "kernels") > swept.detail(fall.before, "kernels");
    if (!is_clear_fall(swept.curve, fall, more_kernels ? least_transform_cliff / 3 : least_transform_cliff)) continue;
    Cliff& cliff = cliffs.emplace_back(swept.cliff_at(fall));
    if (swept.device.gpu) {
      name_by_kernels(swept, fall, cliff);
    } else if (differ_only_in_size(cliff)) {
      name_by_core_cache(swept, fall, cliff);
    }
  }
  return cliffs;
}

}  // namespace truepeak::core
