#include <fmt/format.h>

#include "core/catalog/peaks.hpp"
#include "core/subjects/sweep/swept.hpp"

namespace truepeak::core {
namespace {

// A fall belongs to a cache between these shares of its size. The L2 of an A100, H100 or B200 is two partitions that
// keep some lines in both, so the fall can begin near half of the driver's figure. A cache that takes the victims of
// the level before holds somewhat more than its size.
constexpr double cache_left_from = 0.45;
constexpr double cache_left_by = 1.5;
// The partitions are mentioned for a fall below this share of L2.
constexpr double early_fall_below = 0.8;

std::vector<const Cache*> caches_left(const Swept& swept, Fall fall) {
  const int buffers = buffers_of(swept.id);
  std::vector<const Cache*> left;
  for (const Cache& cache : swept.sweep.caches) {
    const double fits = static_cast<double>(cache.bytes) / buffers;
    if (swept.curve[fall.before].at <= cache_left_by * fits && swept.curve[fall.after].at >= cache_left_from * fits)
      left.push_back(&cache);
  }
  return left;
}

// A cache gives way in stages, which are one cliff.
std::vector<Fall> joined_by_cache(const Swept& swept, const std::vector<Fall>& falls) {
  std::vector<Fall> joined;
  for (const Fall fall : falls) {
    const auto left = caches_left(swept, fall);
    if (!joined.empty() &&
        (left.empty() ? joined.back().after == fall.before : left == caches_left(swept, joined.back()))) {
      joined.back().after = fall.after;
    } else {
      joined.push_back(fall);
    }
  }
  return joined;
}

// The large data-centre chips, from Ampere on.
bool has_two_partitions(const Device& device) {
  const std::string capability = device.gpu ? device.gpu->capability : "";
  return capability == "8.0" || capability.starts_with("9.") || capability.starts_with("10.");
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
  std::string evidence = fmt::format("the change is half done at {}{}, and {} {}", swept.text(buffers * cliff.position),
                                     buffers > 1 ? fmt::format(" in {} buffers", buffers) : "",
                                     swept.device.gpu ? "the GPU has" : "these cores have", fmt::join(sizes, " and "));
  const auto bandwidth = peak(swept.board, Metric::memory_read);
  if (swept.subject == Subject::buffer && bandwidth && cliff.before.value > *bandwidth) {
    evidence += fmt::format(". The rate before it is above the peak memory bandwidth of {}",
                            format_quantity(*bandwidth, Metric::memory_read));
  }
  if (names.back() == "L2" && has_two_partitions(swept.device) &&
      buffers * cliff.position < early_fall_below * static_cast<double>(left.back()->bytes))
    evidence += ". This L2 has two partitions and keeps some data in both, so it holds less than its size";
  name_cliff(cliff, Mechanism::leaves_cache, fmt::format("the data outgrows {}", fmt::join(names, " and ")), evidence);
}

}  // namespace

std::vector<Cliff> memory_cliffs(const Swept& swept) {
  std::vector<Cliff> cliffs;
  if (const auto knee = half_rate_knee(swept)) cliffs.push_back(*knee);
  for (const Fall fall : joined_by_cache(swept, lasting_falls(swept.curve, least_cliff)))
    name_by_cache(swept, fall, cliffs.emplace_back(swept.cliff_at(fall)));
  return cliffs;
}

}  // namespace truepeak::core
