// One scan as ranges by direction. It assumes no beam pattern: a direction has a return or not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "changedet/core/geometry.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

/// Where a point falls in a view, in fractional columns and rows.
struct Bearing {
  float column = 0, row = 0, range_m = 0;
};

class RangeView {
 public:
  static constexpr int kColumns = 1024;  ///< Of azimuth: 0.35 degrees each.
  static constexpr int kAllRows = 640;   ///< Of the sine of elevation: 0.18 degrees at the horizon.
  static constexpr int kReachRows = 24;  ///< How far `above` and `below` look.
  static constexpr float kColumnRad = static_cast<float>(2 * kPi / kColumns);
  static constexpr float kRowRad = 2.0F / kAllRows;
  static constexpr float kRangeStepM = 0.08F;

  /// `point` is in the sensor's frame. The arctangent is a polynomial, good to a tenth of a column.
  static Bearing bearing_of(const Vec3f& point) {
    const float x = std::abs(point.x), y = std::abs(point.y);
    const float t = (y - x) / (x + y + 1e-20F), tt = t * t;
    const float quadrant = 0.7853982F + t * (0.9953540F + tt * (-0.2886790F + tt * 0.0793310F));
    const float half = 1.5707963F - std::copysign(1.5707963F - quadrant, point.x);
    const float range = norm(point);
    return {std::copysign(half, point.y) * (1 / kColumnRad) + kColumns * 1.5F,
            (point.z / (range + 1e-20F) + 1) * (kAllRows / 2.0F - 0.01F), range};
  }

  RangeView() = default;
  RangeView(int first_row, int rows) { reset(first_row, rows); }

  /// Keeps the nearest return in each direction. Ranges are capped, since all that a far return
  /// says is that the space before it is free. A range of zero is no return.
  void assign(Span<const Bearing> returns, float range_cap_m) {
    int low = kAllRows, high = -1;
    for (const Bearing& b : returns) {
      if (b.range_m == 0) continue;
      low = std::min(low, static_cast<int>(b.row));
      high = std::max(high, static_cast<int>(b.row));
    }
    reset(std::min(low, high + 1), std::max(high + 1 - low, 0));
    for (const Bearing& b : returns) {
      if (b.range_m == 0) continue;
      const int column = wrapped(static_cast<int>(b.column)), row = static_cast<int>(b.row);
      const auto steps =
          static_cast<std::uint16_t>(1 + std::min(b.range_m, range_cap_m) * (1 / kRangeStepM));
      const std::uint16_t before = steps_at(column, row);
      if (before == 0 || steps < before) set(column, row, steps);
    }
  }

  /// Folds in a scan from the same pose. What moved away is replaced by what lay behind it.
  void keep_farthest(const RangeView& other) {
    for (int column = 0; column < kColumns; ++column) {
      for (int row = std::max(first_row_, other.first_row_);
           row < std::min(end_row(), other.end_row()); ++row) {
        const std::uint16_t steps = other.steps_at(column, row);
        if (steps > steps_at(column, row)) set(column, row, steps);
      }
    }
  }

  int first_row() const { return first_row_; }
  int end_row() const { return first_row_ + rows_; }
  bool covers(int row) const { return row >= first_row_ && row < end_row(); }
  static int wrapped(int column) { return column & (kColumns - 1); }

  /// 0 for no return; otherwise the range in steps, rounded up.
  std::uint16_t steps_at(int column, int row) const { return steps_[cell(column, row)]; }
  /// The return lies at least this far away.
  float range_at(int column, int row) const {
    return static_cast<float>(steps_at(column, row) - 1) * kRangeStepM;
  }

  void set(int column, int row, std::uint16_t steps) {
    steps_[cell(column, row)] = steps;
    const std::size_t bit = bit_of(column, row);
    filled_[bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
    column_used_[column] = 1;
  }

  bool column_used(int column) const { return column_used_[column] != 0; }

  /// The nearest row with a return at or above `row`, or -1. `row` may be `end_row()`.
  int above(int column, int row) const {
    const std::uint32_t bits = window(bit_of(column, row));
    return bits == 0 ? -1 : row + __builtin_ctz(bits);
  }

  /// The nearest row with a return strictly below `row`, or -1.
  int below(int column, int row) const {
    const std::uint32_t bits = window(bit_of(column, row) - kReachRows);
    return bits == 0 ? -1 : row - kReachRows + 31 - __builtin_clz(bits);
  }

 private:
  void reset(int first_row, int rows) {
    first_row_ = first_row;
    rows_ = rows;
    steps_.assign(static_cast<std::size_t>(kColumns) * rows, 0);
    filled_.assign(bit_of(kColumns, first_row) / 8 + sizeof(std::uint32_t), 0);
    column_used_.assign(kColumns, 0);
  }

  std::size_t cell(int column, int row) const { return column * rows_ + row - first_row_; }

  /// Empty bits pad each column, so a window never reads its neighbour.
  std::size_t bit_of(int column, int row) const {
    return column * (rows_ + kReachRows) + kReachRows + row - first_row_;
  }

  std::uint32_t window(std::size_t first_bit) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &filled_[first_bit / 8], sizeof bits);
    return bits >> first_bit % 8 & ((1U << kReachRows) - 1);
  }

  int first_row_ = 0, rows_ = 0;
  std::vector<std::uint16_t> steps_;
  std::vector<std::uint8_t> filled_, column_used_;
};

}  // namespace changedet
