#include <fmt/core.h>

#include "core/catalog/typical.hpp"
#include "core/rules/clock_step.hpp"

namespace truepeak::core::rules {

namespace {

std::string ceiling_text(const Evidence& e, double kept) {
  const char* what = is_pcie(e.metric)                 ? "packet headers and the host leave {:.0f}% of the link"
                     : e.memory_bound() || e.footprint ? "such work typically reaches {:.1f}% of that"
                     : is_memory(e.metric)             ? "refresh and bus turnaround leave {:.1f}% of the pins"
                     : e.work.shape                    ? "the library typically reaches {:.1f}% per cycle on this shape"
                     : e.by_library()                  ? "the library typically reaches {:.1f}% per cycle"
                     : e.reported                      ? "a tuned kernel typically reaches {:.1f}% per cycle"
                                                       : "this kernel typically reaches {:.1f}% per cycle";
  return fmt::format(fmt::runtime(what), 100 * kept);
}

}  // namespace

std::optional<Typical> ceiling_of(const Evidence& e) {
  const auto link = e.conditions.link ? e.conditions.link : e.board.pcie;
  return is_pcie(e.metric) && link ? typical_transfer(e.board, *link) : typical(e.board, e.benchmark);
}

std::optional<Finding> practical_ceiling(const Evidence& e) {
  const auto ceiling = ceiling_of(e);
  // The typical rate of L2 is already what kernels reach.
  if (!ceiling || (is_memory(e.metric) && e.cached())) return std::nullopt;
  const double kept =
      e.timing ? e.timing->with_extra_traffic_seconds.value_or(e.timing->roofline_seconds) / e.timing->ceiling_seconds
               : ceiling->usual;
  if (e.timing && e.timing->beats_typical) {
    return Finding{.cause = Cause::practical_ceiling,
                   .kept = kept,
                   .basis = Basis::experiment,
                   .evidence = fmt::format("the fastest of this run's experiments reached {:.1f}% {}", 100 * kept,
                                           e.memory_bound() ? "of that" : "per cycle")};
  }
  // A roof that was itself measured may leave nothing to take off.
  if (e.by_experiment() && e.timing->ceiling_seconds == e.timing->roofline_seconds) return std::nullopt;
  return Finding{
      .cause = Cause::practical_ceiling, .kept = kept, .basis = Basis::typical, .evidence = ceiling_text(e, kept)};
}

}  // namespace truepeak::core::rules
