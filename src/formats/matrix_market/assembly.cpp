#include "formats/matrix_market/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/errors.hpp"

namespace truepeak::formats::mtx {
namespace {

constexpr unsigned band_bits = 9;

void sort_and_merge_rows(core::SparseMatrix& matrix) {
  std::vector<std::pair<std::int32_t, double>> cells;
  std::size_t taken = 0;
  std::size_t kept = 0;
  for (std::size_t row = 1; row < matrix.row_starts.size(); ++row) {
    const auto end = static_cast<std::size_t>(matrix.row_starts[row]);
    cells.clear();
    cells.reserve(end - taken);
    for (; taken < end; ++taken) cells.emplace_back(matrix.column_of[taken], matrix.values[taken]);
    std::sort(cells.begin(), cells.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

    std::int32_t last_column = -1;
    for (const auto& [column, value] : cells) {
      if (std::exchange(last_column, column) != column) {
        matrix.column_of[kept] = column;
        matrix.values[kept++] = value;
        continue;
      }
      matrix.values[kept - 1] += value;
      if (!std::isfinite(matrix.values[kept - 1])) {
        throw core::BadInput(fmt::format("the sum of the entries at row {}, column {} is not finite", row, column + 1));
      }
    }
    matrix.row_starts[row] = static_cast<std::int32_t>(kept);
  }
  matrix.column_of.resize(kept);
  matrix.values.resize(kept);
}

}  // namespace

Assembly::Assembly(std::int32_t rows, std::int32_t columns)
    : matrix_{.rows = rows, .columns = columns},
      band_shift_(32 - static_cast<unsigned>(std::countl_zero(static_cast<std::uint32_t>(rows) >> band_bits))),
      bands_((static_cast<std::size_t>(rows) >> band_shift_) + 1) {}

// A counting sort. Each row fills from its end, which leaves its counter at its start.
void Assembly::group_by_row() {
  std::vector<std::int32_t>& starts = matrix_.row_starts;
  starts.assign(static_cast<std::size_t>(matrix_.rows) + 1, 0);
  for (const auto& band : bands_) {
    for (const Entry& entry : band) ++starts[static_cast<std::size_t>(entry.row)];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  matrix_.column_of.resize(size_);
  matrix_.values.resize(size_);
  for (auto& band : bands_) {
    for (; !band.empty(); band.pop_back()) {
      const Entry& entry = band.back();
      const auto place = static_cast<std::size_t>(--starts[static_cast<std::size_t>(entry.row)]);
      matrix_.column_of[place] = entry.column;
      matrix_.values[place] = entry.value;
    }
  }
}

core::SparseMatrix Assembly::finish() && {
  group_by_row();
  sort_and_merge_rows(matrix_);
  return std::move(matrix_);
}

}  // namespace truepeak::formats::mtx
