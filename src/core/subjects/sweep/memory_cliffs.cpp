#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/catalog/peaks.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {
namespace {

// A cache may hold a line twice, as the two partitions of a large GPU's L2 do, so the fall can come from half its size
// on. One that takes the victims of the level before holds somewhat more than its size.
std::vector<const Cache*> caches_left(const Swept& swept, Fall fall) {
  const int buffers = buffers_of(swept.id);
  std::vector<const Cache*> left;
  for (const Cache& cache : swept.sweep.caches) {
    const double fits = static_cast<double>(cache.bytes) / buffers;
    if (swept.curve[fall.before].at <= 1.5 * fits && swept.curve[fall.after].at >= 0.45 * fits) left.push_back(&cache);
  }
  return left;
}

// A cache gives way in stages, which are one cliff.
std::vector<Fall> joined_by_cache(const Swept& swept, const std::vector<Fall>& falls) {
  std::vector<Fall> joined;
  for (const Fall fall : falls) {
    const auto left = caches_left(swept, fall);
    const auto left_before = joined.empty() ? left : caches_left(swept, joined.back());
    const bool goes_on = !joined.empty() && (left.empty() ? joined.back().after == fall.before : left == left_before);
    if (goes_on) {
      joined.back().after = fall.after;
    } else {
      joined.push_back(fall);
    }
  }
  return joined;
}

// The large data-centre chips, from Ampere on.
bool has_two_partitions(const Device& device) {
  const double capability = device.gpu ? parse_number<double>(device.gpu->capability).value_or(0) : 0;
  return capability == 8 || (capability >= 9 && capability < 11);
}

void name_by_cache(const Swept& swept, Fall fall, Cliff& cliff) {
  const auto left = caches_left(swept, fall);
  if (left.empty()) return;
  std::vector<std::string> names;
  std::vector<std::string> sizes;
  for (const Cache* cache : left) {
    names.push_back(cache->name);
    const char* bound = swept.device.gpu && cache->name == "L1" ? "at least " : "";
    sizes.push_back(fmt::format("{}{} of {}", bound, swept.text(static_cast<double>(cache->bytes)), cache->name));
  }
  const int buffers = buffers_of(swept.id);
  std::string evidence = fmt::format("half of the change has come by {}{}; {} {}", swept.text(buffers * cliff.position),
                                     buffers > 1 ? fmt::format(" in {} buffers", buffers) : "",
                                     swept.device.gpu ? "the GPU has" : "these cores have", fmt::join(sizes, " and "));
  const auto pins = peak(swept.board, Metric::memory_read);
  if (swept.subject == Subject::buffer && pins && cliff.before.value > *pins) {
    evidence += fmt::format(". The rate before is beyond the {} of the memory's pins",
                            format_quantity(*pins, Metric::memory_read));
  }
  if (names.back() == "L2" && has_two_partitions(swept.device) &&
      buffers * cliff.position < 0.8 * static_cast<double>(left.back()->bytes))
    evidence += ". This L2 is two partitions that keep some lines in both, so it holds less than its size";
  name_cliff(cliff, Mechanism::leaves_cache, fmt::format("leaves {}", fmt::join(names, " and ")), evidence);
}

}  // namespace

std::vector<Cliff> memory_cliffs(const Swept& swept) {
  constexpr double least_loss = 0.1;
  std::vector<Cliff> cliffs;
  if (const auto knee = half_rate_knee(swept)) cliffs.push_back(*knee);
  for (const Fall fall : joined_by_cache(swept, lasting_falls(swept.curve, least_loss)))
    name_by_cache(swept, fall, cliffs.emplace_back(swept.cliff_at(fall)));
  return cliffs;
}

}  // namespace truepeak::core
