#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/quantity.hpp"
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

std::uint64_t depth_near(double k) {
  constexpr std::uint64_t step = 512;
  return static_cast<std::uint64_t>(std::llround(k / step)) * step;
}

// Of the shapes with about so many operations.
Ranking cold_ranking(const Board& board, Metric metric, double bytes, double operations) {
  constexpr std::uint64_t step = 128;
  constexpr std::uint64_t longest_side = 12288;
  constexpr std::uint64_t most_oblong = 12;
  // Three waves of the largest tiles. With more, k would be too short.
  const auto most_outputs = static_cast<std::uint64_t>(board.sms) * 3 * 256 * 128;
  Ranking ranking;
  for (std::uint64_t m = step; m <= longest_side; m += step) {
    for (std::uint64_t n = m; n <= std::min(most_oblong * m, longest_side) && m * n <= most_outputs; n += step) {
      const Shape shape{m, n, depth_near(operations / Shape{m, n, 1}.operations())};
      const Work work{.shape = shape, .cold_cache = true};
      if (shape.k == 0 || traffic_of(work, metric) > bytes) continue;
      const double seconds = timing_of(board, metric, work, board.boost_mhz, 1).value().total_seconds;
      ranking.emplace(shape.operations() / seconds, shape);
      // To the model this is the same, but the library may pick another kernel.
      if (m != n) ranking.emplace(shape.operations() / seconds, Shape{n, m, shape.k});
    }
  }
  return ranking;
}

std::vector<Shape> taken_in_turn(std::vector<Ranking> rankings, std::size_t count) {
  std::vector<Shape> shapes;
  for (std::size_t turn = 0; shapes.size() < count && turn < count * rankings.size(); ++turn) {
    Ranking& ranking = rankings[turn % rankings.size()];
    if (!ranking.empty()) shapes.push_back(ranking.extract(ranking.begin()).mapped());
  }
  return shapes;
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
  return taken_in_turn(std::move(rankings), count);
}

std::vector<Shape> promising_cold_shapes(const Board& board, Metric metric, double bytes, std::size_t count) {
  // In times of the emptying. On an H100, the fastest calls take from half to twice as long as this.
  constexpr double length = 1.4;
  constexpr double unknown_bandwidth = 500 * giga;
  const double rest =
      static_cast<double>(cache_emptying_bytes) / peak(board, Metric::memory_write).value_or(unknown_bandwidth);
  return taken_in_turn({cold_ranking(board, metric, bytes, length * rest * peak(board, metric).value())}, count);
}

std::vector<Shape> at_depths(std::span<const Shape> shapes, std::span<const double> factors) {
  std::vector<Shape> varied;
  for (const double factor : factors) {
    for (const auto [m, n, k] : shapes) {
      const Shape shape{m, n, std::max(depth_near(factor * static_cast<double>(k)), shallowest_k)};
      if (std::ranges::find(varied, shape) == varied.end()) varied.push_back(shape);
    }
  }
  return varied;
}

}  // namespace truepeak::core
