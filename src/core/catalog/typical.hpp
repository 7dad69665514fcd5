#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/catalog/board.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// Whether a figure was measured by truepeak, published by owners, or is a guess from similar boards.
enum class Provenance { measured, published, estimate };

constexpr auto ids_of(Provenance /*tag*/) {
  return ids_by_value<Provenance>(
      {{Provenance::measured, "measured"}, {Provenance::published, "published"}, {Provenance::estimate, "estimate"}});
}

// What healthy boards reach, mostly as a share of a limit.
struct Typical {
  double usual = 1;
  double healthy_from = 1;
  double suspect_below = 1;
  Provenance provenance = Provenance::estimate;
  std::string source;

  [[nodiscard]] bool is_estimate() const { return provenance == Provenance::estimate; }
  [[nodiscard]] Edges edges() const { return {healthy_from, suspect_below}; }
  // As shares of the usual figure.
  [[nodiscard]] Edges relative_edges() const { return edges().times(1 / usual); }
  [[nodiscard]] Typical times(double factor) const {
    return {usual * factor, healthy_from * factor, suspect_below * factor, provenance, source};
  }
};

// The row of data/typical.tsv that fits the board most closely. `subject` is a benchmark's id, or one of
// the subjects in docs/catalog.md; a row for a group ("gemm") stands in for members that have none.
std::optional<Typical> typical(const Board& board, std::string_view subject);

// Of large pinned transfers over this link.
Typical typical_transfer(const Board& board, Link link);

// The benchmark id, and so the subject, of the library's multiply in this arithmetic.
std::string multiply_id(Metric metric);

}  // namespace truepeak::core
