#include <algorithm>
#include <cmath>
#include <map>

#include "core/catalog/peaks.hpp"
#include "core/models/multiply.hpp"
#include "core/models/timing.hpp"

namespace truepeak::core {
namespace {

constexpr std::uint64_t deepest_k = 65536;
constexpr std::uint64_t shallowest_k = 256;

// By the model, best first.
using Ranking = std::multimap<double, Shape, std::greater<>>;

// One for each octave of time at the peak, from the longest down.
std::vector<Ranking> rankings_at_depth(const Board& board, Metric metric, double bytes, std::uint64_t k) {
  constexpr double longest_seconds = 0.002;
  constexpr std::uint64_t step = 256;
  constexpr std::uint64_t longest_side = 16384;
  std::vector<Ranking> rankings(4);
  for (std::uint64_t m = step; m <= longest_side; m += step) {
    for (std::uint64_t n = std::max(step, m / 4 / step * step); n <= std::min(4 * m, longest_side); n += step) {
      const Shape shape{m, n, k};
      const Work work{.shape = shape};
      const double octave = std::log2(longest_seconds * peak(board, metric).value() / shape.operations());
      if (octave < 0 || traffic_of(work, metric) > bytes) break;
      if (octave >= static_cast<double>(rankings.size())) continue;
      const double seconds = timing_of(board, metric, work, board.boost_mhz, 1).value().total_seconds;
      rankings[static_cast<std::size_t>(octave)].emplace(shape.operations() / seconds, shape);
    }
  }
  return rankings;
}

}  // namespace

// The model knows nothing of power, which favours some depths and sizes, so each of them gets its turn.
std::vector<Shape> promising_shapes(const Board& board, Metric metric, double bytes, std::size_t count) {
  constexpr std::size_t enough_rankings = 16;
  std::vector<Ranking> rankings;
  for (std::uint64_t k = deepest_k; k >= shallowest_k && rankings.size() < enough_rankings; k /= 2) {
    for (Ranking& ranking : rankings_at_depth(board, metric, bytes, k)) {
      if (!ranking.empty()) rankings.push_back(std::move(ranking));
    }
  }
  std::vector<Shape> shapes;
  for (std::size_t turn = 0; shapes.size() < count && turn < count * rankings.size(); ++turn) {
    Ranking& ranking = rankings[turn % rankings.size()];
    if (!ranking.empty()) shapes.push_back(ranking.extract(ranking.begin()).mapped());
  }
  return shapes;
}

}  // namespace truepeak::core
