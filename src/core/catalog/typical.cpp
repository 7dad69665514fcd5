#include "core/catalog/typical.hpp"

#include <map>

#include "core/base/table.hpp"

extern "C" const char truepeak_typical_tsv[];

namespace truepeak::core {
namespace {

// By subject and scope.
std::map<std::pair<std::string, std::string>, Typical> read_rows() {
  std::map<std::pair<std::string, std::string>, Typical> rows;
  for (const Row& row : read_table(truepeak_typical_tsv)) {
    rows[{row.text("subject"), row.text("applies_to")}] = {
        row.number("typical"), row.number("healthy_from"), row.number("suspect_below"),
        from_id<Provenance>(row.text("basis")).value(), row.text("source")};
  }
  return rows;
}

}  // namespace

std::optional<Typical> typical(const Board& board, std::string_view subject) {
  static const auto rows = read_rows();
  const std::string capability = "cc " + board.rates.capability;
  const std::string segment(id_of(board.segment));
  // A laptop's chip may be a desktop board's, but its clocks are not.
  const std::string narrow_segment = board.segment == Segment::laptop ? segment : board.rates.name;
  const std::string closest_first[] = {board.name,
                                       board.memory_type + " " + capability,
                                       board.memory_type,
                                       segment + " " + capability,
                                       narrow_segment,
                                       board.rates.name,
                                       capability,
                                       segment,
                                       "any"};
  for (const std::string& scope : closest_first) {
    for (const std::string_view wanted : {subject, subject.substr(0, subject.find('.'))}) {
      if (const auto row = rows.find({std::string(wanted), scope}); row != rows.end()) return row->second;
    }
  }
  return std::nullopt;
}

Typical typical_transfer(const Board& board, Link link) {
  return typical(board, "pcie.gen" + std::to_string(link.generation)).value();
}

Typical typical_mfu(const Board& board, Metric metric) {
  return typical(board, "mfu." + std::string(format_of(metric))).value();
}

std::string multiply_id(Metric metric) { return "gemm." + std::string(format_of(metric)); }

}  // namespace truepeak::core
