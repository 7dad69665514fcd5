#include "core/typical.hpp"

#include <vector>

#include "core/table.hpp"

extern "C" const char truepeak_typical_tsv[];

namespace truepeak::core {

std::optional<Typical> typical(const Board& board, std::string_view subject) {
  static const std::vector<Row> rows = read_table(truepeak_typical_tsv);
  const std::string capability = "cc " + board.rates.capability;
  const std::string closest_first[] = {board.name, board.memory_type + " " + capability, board.memory_type,
                                       capability, std::string(id_of(board.segment)),    "any"};
  for (const std::string& scope : closest_first) {
    for (const std::string_view wanted : {subject, subject.substr(0, subject.find('.'))}) {
      for (const Row& row : rows) {
        if (row.text("applies_to") != scope || row.text("subject") != wanted) continue;
        return Typical{row.number("typical"), row.number("lowest"), row.text("source")};
      }
    }
  }
  return std::nullopt;
}

}  // namespace truepeak::core
