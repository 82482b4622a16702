// Finds the rays of a scan that pass nearest to a direction.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>

#include "changedet/map/range_view.hpp"

namespace changedet {

/// A ray, by its angles from the direction that was asked about.
struct NearRay {
  float squared_miss_rad = 0;
  float across_rad = 0, up_rad = 0;
};

/// Whether a direction has a ray is unpredictable, so a branch on it would be slow. The searches
/// instead pack each candidate into an integer with its distance in the high bits, and take the
/// minimum.
class RaySearch {
 public:
  static constexpr int kMostColumns = 12;

  /// The column is not yet wrapped. The row is negative if there is no ray.
  struct Cell {
    int column, row;
  };

  /// `level` is the cosine of the direction's elevation.
  RaySearch(const RangeView& view, const Bearing& at, float level)
      : view_(view),
        at_(at),
        level_(level),
        split_(
            std::clamp((static_cast<int>(2 * at.row) + 1) / 2, view.first_row(), view.end_row())) {}

  void prefetch(int columns) const {
    const RangeView::Columns around =
        view_.columns_at(RangeView::wrapped(static_cast<int>(at_.column)), split_);
    for (const int step : {-columns, 0, columns}) around.prefetch(step);
  }

  /// Whether there is a return within that many columns and rows.
  bool any_within(int columns, int rows) const {
    const RangeView::Columns around =
        view_.columns_at(RangeView::wrapped(static_cast<int>(at_.column)), split_);
    std::uint64_t returns = around[0];
    for (int step = 1; step <= columns; ++step) returns |= around[-step] | around[step];
    return (returns >> (kRows - rows) << (64 - 2 * rows)) != 0;
  }

  /// Of those within that many columns, of which there must be one. Distances are rounded to whole
  /// columns and half rows.
  Cell nearest(int columns) const {
    const int own = static_cast<int>(at_.column), weight = column_weight();
    const RangeView::Columns around = view_.columns_at(RangeView::wrapped(own), split_);
    const int leans_down = static_cast<int>(at_.row < static_cast<float>(split_));
    int best = kNoCandidate;
    for (int step = 0; step <= columns; ++step) {
      // A wide window mostly has a ray long before its edge. A narrow one is not worth the branch.
      if (step % 4 == 0 && candidate(weight * square(step), 0, 0) > best) break;
      const std::uint64_t returns = around[-step] | around[step];
      const int half_rows =
          std::min(2 * rows_up(returns) + leans_down, 2 * rows_down(returns) + 1 - leans_down);
      best = std::min(best, candidate(square(half_rows) + weight * square(step), step, half_rows));
    }
    const int rows = rows_of(best) / 2, is_down = (rows_of(best) & 1) ^ leans_down;
    const int rise = rows ^ -is_down;  // That is, `-1 - rows` if it is below.
    const int near_side =
        at_.column - static_cast<float>(own) < 0.5F ? -step_of(best) : step_of(best);
    const int is_near = static_cast<int>(around[near_side] >> (kRows + rise) & 1);
    return {own + near_side * (2 * is_near - 1), split_ + rise};
  }

  /// Left above, left below, right above and right below. A ray within `margin_rad` of the
  /// direction's row may truly pass on either side, so the next one is taken.
  std::array<Cell, 4> surrounding(float margin_rad) const {
    const int margin = view_.planar()
                           ? 0
                           : 1 + static_cast<int>(std::min(margin_rad * level_ / RangeView::kRowRad,
                                                           4.0F * kRows));
    const int high = std::min(split_ + margin, view_.end_row()),
              low = std::max(split_ - margin, view_.first_row());
    const int weight = column_weight();
    std::array<Cell, 4> cells;
    for (const int side : {0, 1}) {
      const int first = static_cast<int>(at_.column - 0.5F) + side, outwards = 2 * side - 1;
      const RangeView::Columns upper = view_.columns_at(RangeView::wrapped(first), high),
                               lower = view_.columns_at(RangeView::wrapped(first), low);
      int above = kNoCandidate, below = kNoCandidate;
      for (int step = 0; step < kMostColumns; ++step) {
        const int across = weight * step * (step + 1);  // From half a column off.
        if (candidate(across, 0, 0) > std::max(above, below)) break;
        const int up = rows_up(upper[step * outwards]), down = rows_down(lower[step * outwards]);
        above = std::min(above, candidate(square(2 * (up + margin) + 1) + across, step, up));
        below = std::min(below, candidate(square(2 * (down + margin) + 1) + across, step, down));
      }
      cells[2 * side] = {first + step_of(above) * outwards,
                         rows_of(above) < kRows ? high + rows_of(above) : -1};
      cells[2 * side + 1] = {first + step_of(below) * outwards,
                             rows_of(below) < kRows ? low - 1 - rows_of(below) : -1};
    }
    return cells;
  }

  NearRay ray_at(const Cell& cell) const {
    const auto [column, row] = cell;
    const float across = (static_cast<float>(column) + 0.5F - at_.column) *
                         (RangeView::kColumnRad * level_),
                up = (static_cast<float>(row) + 0.5F - at_.row) * (RangeView::kRowRad / level_);
    return {square(across) + square(up), across, up};
  }

 private:
  static constexpr int kRows = RangeView::kReachRows;
  static constexpr int kNoCandidate = INT_MAX;

  /// To the nearest return of a column. Without one, it is more than any other could be.
  static int rows_up(std::uint64_t returns) {
    return __builtin_ctzll((returns >> kRows & ((1U << kRows) - 1)) | std::uint64_t{1} << 63);
  }
  static int rows_down(std::uint64_t returns) {
    return __builtin_clzll(returns << (64 - kRows) | 1);
  }

  /// `squared_distance` is in half rows. `step` takes four bits, and `rows` seven.
  static int candidate(int squared_distance, int step, int rows) {
    return squared_distance << 11 | step << 7 | rows;
  }
  static int step_of(int candidate) { return candidate >> 7 & 15; }
  static int rows_of(int candidate) { return candidate & 127; }

  /// The square of a column's width in half rows.
  int column_weight() const {
    return 1 + static_cast<int>(
                   square(2 * RangeView::kColumnRad / RangeView::kRowRad * square(level_)));
  }

  const RangeView& view_;
  Bearing at_;
  float level_;
  int split_;  // The first row above the direction.
};

}  // namespace changedet
