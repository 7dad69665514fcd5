#include "core/subjects/link/nvlinks.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/catalog/typical.hpp"

namespace truepeak::core {
namespace {

// Earlier meshes give some pairs more links than others, and some none.
constexpr double ampere_capability = 8.0;
// Data sheets quote multiples of this rate, and the line code adds up to this factor.
constexpr double rated_step = 25 * giga;
constexpr double most_line_coding = 1.07;

}  // namespace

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
  const bool even_mesh = parse_number<double>(board.rates.capability) >= ampere_capability;
  if (even_mesh) links.down = std::clamp(path.widest_pair_nvlinks - links.serving, 0, missing);
  links.doubtful = missing > 0 && links.down == 0;
  return links;
}

double rated_nvlink_rate(double signalled) {
  const double rounded = std::floor(signalled / rated_step) * rated_step;
  return signalled <= most_line_coding * rounded ? rounded : signalled;
}

}  // namespace truepeak::core
