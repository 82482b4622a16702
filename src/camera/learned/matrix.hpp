// The floats that pass between a transformer's layers.
#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace changedet::camera {

inline constexpr int kRowsInTile = 6, kColumnsInTile = 32;

constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }

/// Uninitialised, and aligned for the widest vectors.
template <class Value>
hwy::AlignedFreeUniquePtr<Value[]> aligned_array(std::size_t size) {
  auto array = hwy::AllocateAligned<Value>(size);
  if (!array) throw std::bad_alloc();
  return array;
}

/// Row by row, padded to whole tiles.
struct Matrix {
  int rows = 0, columns = 0;
  hwy::AlignedFreeUniquePtr<float[]> values;

  Matrix() = default;

  /// Uninitialised, for a result that will fill it.
  Matrix(int least_rows, int least_columns)
      : rows(round_up(least_rows, kRowsInTile)),
        columns(round_up(least_columns, kColumnsInTile)),
        values(aligned_array<float>(size())) {}

  static Matrix zeros(int least_rows, int least_columns) {
    Matrix matrix(least_rows, least_columns);
    std::fill_n(matrix.row(0), matrix.size(), 0);
    return matrix;
  }

  /// A copy of `rows` runs of `columns` values.
  static Matrix of(const float* values, int rows, int columns) {
    Matrix matrix = zeros(rows, columns);
    for (int i = 0; i < rows; ++i, values += columns) std::copy_n(values, columns, matrix.row(i));
    return matrix;
  }

  std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }
  float* row(int i) { return values.get() + static_cast<std::ptrdiff_t>(i) * columns; }
  const float* row(int i) const { return values.get() + static_cast<std::ptrdiff_t>(i) * columns; }
};

}  // namespace changedet::camera
