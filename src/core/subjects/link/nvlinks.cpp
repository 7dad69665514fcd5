#include "core/subjects/link/nvlinks.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/typical.hpp"

namespace truepeak::core {

// An inactive link alone is no fault: cards without bridges have them, and so do virtual machines with a part of a
// mesh.
PairLinks links_of(const Board& board, const PeerPath& path) {
  const auto wired = typical(board, "nvlinks");
  const int due = wired ? static_cast<int>(wired->usual) : 0;
  const auto [fewer, more] = std::minmax(path.source.switch_nvlinks, path.peer.switch_nvlinks);
  if (more > 0) return {.serving = fewer, .down = std::max(due, more) - fewer, .switched = true};

  // A link that fails between the two shows at both ends.
  const int inactive = std::min(path.source.inactive_nvlinks, path.peer.inactive_nvlinks);
  PairLinks links{.serving = path.pair_nvlinks};
  if (!wired) {
    // A bridge carries one link, or an even number.
    links.doubtful = inactive > 0 && links.serving > 1 && links.serving % 2 == 1;
    return links;
  }
  const int missing = std::clamp(due - std::max(path.source.active_nvlinks, path.peer.active_nvlinks), 0, inactive);
  // Meshes before Ampere give some pairs more links than others, and some none.
  const bool even_mesh = parse_number<double>(board.rates.capability) >= 8.0;
  if (even_mesh) links.down = std::clamp(path.widest_pair_nvlinks - links.serving, 0, missing);
  links.doubtful = missing > 0 && links.down == 0;
  return links;
}

double rated_nvlink_rate(double signalled) {
  constexpr double step = 25 * giga;
  const double rounded = std::floor(signalled / step) * step;
  return signalled <= 1.07 * rounded ? rounded : signalled;
}

}  // namespace truepeak::core
