#include <algorithm>
#include <cmath>

#include "measure/problems/inputs.hpp"
#include "measure/problems/sparse_product.hpp"

namespace truepeak::measure {
namespace {

// `fill_row` appends a row's columns in rising order.
template <typename FillRow>
core::SparseMatrix square_pattern(std::string_view name, std::int32_t side, std::size_t usual_row, FillRow fill_row) {
  core::SparseMatrix matrix{.name = std::string(name), .rows = side, .columns = side};
  matrix.column_of.reserve(usual_row * static_cast<std::size_t>(side));
  for (std::int32_t row = 0; row < side; ++row) {
    fill_row(row, matrix.column_of);
    matrix.row_starts.push_back(static_cast<std::int32_t>(matrix.column_of.size()));
  }
  return matrix;
}

// Each point of a cube with its 26 neighbours.
core::SparseMatrix stencil() {
  constexpr std::int32_t edge = 112;
  return square_pattern("stencil", edge * edge * edge, 27, [](std::int32_t row, std::vector<std::int32_t>& columns) {
    const auto first = [](std::int32_t at) { return std::max(at - 1, 0); };
    const auto last = [](std::int32_t at) { return std::min(at + 1, edge - 1); };
    const std::int32_t across = row % edge;
    const std::int32_t down = row / edge % edge;
    const std::int32_t deep = row / edge / edge;
    for (std::int32_t z = first(deep); z <= last(deep); ++z) {
      for (std::int32_t y = first(down); y <= last(down); ++y) {
        for (std::int32_t x = first(across); x <= last(across); ++x) columns.push_back((z * edge + y) * edge + x);
      }
    }
  });
}

// As in a web graph, a few rows are very long, and the first columns are the popular ones.
core::SparseMatrix power_law() {
  constexpr std::int32_t side = 2'000'000;
  QuickRandom generator(1);
  return square_pattern("power-law", side, 17, [&](std::int32_t /*row*/, std::vector<std::int32_t>& columns) {
    const auto length = static_cast<int>(std::min(1e5, 5.6 * std::pow(1 - next_fraction(generator), -1 / 1.5)));
    for (std::int32_t entry = 0, previous = -1; entry < length; ++entry) {
      const double place = (entry + next_fraction(generator)) / length;
      previous = std::max(previous + 1, static_cast<std::int32_t>(place * place * side));
      if (previous < side) columns.push_back(previous);
    }
  });
}

// The size of the well-known matrix `scircuit`: most parts are wired to near ones, and a few, like supply rails, to
// many.
core::SparseMatrix circuit() {
  constexpr std::int32_t side = 171'000;
  QuickRandom generator(1);
  return square_pattern("circuit", side, 6, [&](std::int32_t row, std::vector<std::int32_t>& columns) {
    const auto start = std::ssize(columns);
    const auto below = [&](std::int32_t end) {
      return static_cast<std::int32_t>(next_below(generator, static_cast<std::uint64_t>(end)));
    };
    columns.push_back(row);
    for (std::int32_t wires = row % 2000 == 0 ? 300 : 1 + below(8); wires > 0; --wires)
      columns.push_back(wires > 8 || below(10) == 0 ? below(side) : std::clamp(row - 100 + below(201), 0, side - 1));
    std::sort(columns.begin() + start, columns.end());
    columns.erase(std::unique(columns.begin() + start, columns.end()), columns.end());
  });
}

}  // namespace

core::SparseMatrix sparse_pattern(std::string_view kind) {
  return kind == "stencil" ? stencil() : kind == "power-law" ? power_law() : circuit();
}

std::size_t used_columns(const core::SparseMatrix& matrix) {
  std::vector<bool> used(static_cast<std::size_t>(matrix.columns));
  for (const std::int32_t column : matrix.column_of) used[static_cast<std::size_t>(column)] = true;
  return static_cast<std::size_t>(std::count(used.begin(), used.end(), true));
}

double gathered_sectors(const core::SparseMatrix& matrix, std::size_t value_bytes) {
  // About what an SM works on at a time.
  constexpr std::ptrdiff_t window = 4096;
  constexpr std::ptrdiff_t most_windows = 128;
  const auto nonzeros = std::ssize(matrix.column_of);
  const auto per_sector = static_cast<std::int32_t>(32 / value_bytes);
  double seen = 0;
  double distinct = 0;
  for (std::ptrdiff_t start = 0; start < nonzeros; start += std::max(window, nonzeros / most_windows)) {
    std::vector sectors(matrix.column_of.begin() + start,
                        matrix.column_of.begin() + std::min(nonzeros, start + window));
    for (std::int32_t& column : sectors) column /= per_sector;
    std::ranges::sort(sectors);
    seen += static_cast<double>(sectors.size());
    distinct += static_cast<double>(std::unique(sectors.begin(), sectors.end()) - sectors.begin());
  }
  return seen > 0 ? distinct / seen * static_cast<double>(nonzeros) : 0;
}

}  // namespace truepeak::measure
