#include <fmt/core.h>

#include "core/catalog/typical.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core::rules {

// GDDR memory keeps its check bits among the data. HBM has extra pins for them, and so no row.
std::optional<Finding> ecc(const Evidence& e) {
  const bool on_as_sold = e.board.segment == Segment::data_centre;
  if (!e.limited_by_memory() || !e.ecc.value_or(on_as_sold)) return std::nullopt;
  const auto cost = typical(e.board, "ecc");
  if (!cost || cost->usual >= 1) return std::nullopt;
  return Finding{.cause = Cause::ecc,
                 .kept = cost->usual,
                 .basis = Basis::typical,
                 .evidence = fmt::format("ECC is on{}, and its check bits share the {} pins",
                                         e.ecc ? "" : " as this board is sold", e.board.memory_type),
                 .edges = cost->edges()};
}

}  // namespace truepeak::core::rules
