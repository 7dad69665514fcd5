#include <fmt/core.h>

#include "core/rules/rules.hpp"
#include "core/typical.hpp"

namespace truepeak::core::rules {

std::optional<Finding> practical_ceiling(const Evidence& e) {
  const auto ceiling = typical(e.board, e.benchmark);
  if (!ceiling) return std::nullopt;
  const char* what = is_pcie(e.metric)     ? "packet headers and the host leave {:.0f}% of the link"
                     : is_memory(e.metric) ? "refresh and bus turnaround leave {:.1f}% of the pins"
                     : e.by_library()      ? "the library typically reaches {:.1f}% per cycle"
                                           : "this kernel typically reaches {:.1f}% per cycle";
  return Finding{.cause = Cause::practical_ceiling,
                 .kept = ceiling->usual,
                 .basis = Basis::typical,
                 .evidence = fmt::format(fmt::runtime(what), 100 * ceiling->usual)};
}

}  // namespace truepeak::core::rules
