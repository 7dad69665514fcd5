#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "core/evidence/sparse_matrix.hpp"

namespace truepeak::formats::mtx {

struct Entry {
  std::int32_t row;
  std::int32_t column;
  double value;
};

// The peak, when both the entries and the matrix are held.
constexpr std::uint64_t bytes_to_assemble(std::uint64_t rows, std::uint64_t entries) {
  return entries * (sizeof(Entry) + sizeof(std::int32_t) + sizeof(double)) + rows * sizeof(std::int32_t);
}

// Collects entries in any order. It grows with what it is given, whatever a header claims.
class Assembly {
 public:
  Assembly(std::int32_t rows, std::int32_t columns);

  void add(const Entry& entry) {
    bands_[static_cast<std::size_t>(entry.row) >> band_shift_].push_back(entry);
    ++size_;
  }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  // Sums the entries at one place. Throws BadInput if a sum overflows.
  core::SparseMatrix finish() &&;

 private:
  void group_by_row();

  core::SparseMatrix matrix_;
  unsigned band_shift_;
  // Sorting one band of rows at a time stays in the cache, which is several times quicker for shuffled entries.
  std::vector<std::deque<Entry>> bands_;
  std::uint64_t size_ = 0;
};

}  // namespace truepeak::formats::mtx
