// One scan as ranges by direction. It assumes no beam pattern: a direction has a return or not.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "changedet/core/bits.hpp"
#include "changedet/core/geometry.hpp"
#include "changedet/core/point_batch.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

/// Where a point falls in a view, in fractional columns and rows.
struct Bearing {
  float column = 0, row = 0, range_m = 0;
};

/// Its memory grows with its rays: a bit for each direction, and a range for each set bit.
class RangeView {
 public:
  static constexpr int kColumns = 1024;  ///< Of azimuth: 0.35 degrees each.
  static constexpr int kAllRows = 640;   ///< Of the sine of elevation: 0.18 degrees at the horizon.
  static constexpr int kReachRows = 24;  ///< How far `above` and `below` look.
  static constexpr int kReachColumns = 16;
  static constexpr float kColumnRad = static_cast<float>(2 * kPi / kColumns);
  static constexpr float kRowRad = 2.0F / kAllRows;

  /// A return lies between `steps - 1` and `steps` range steps away.
  struct Ray {
    std::uint16_t column = 0, row = 0, steps = 0;
  };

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

  /// The unit vector through the middle of a cell.
  static Vec3f direction_of(int column, int row) {
    const float azimuth = (static_cast<float>(column) + 0.5F - kColumns / 2.0F) * kColumnRad,
                up = (static_cast<float>(row) + 0.5F) * kRowRad - 1, level = std::sqrt(1 - up * up);
    return {level * std::cos(azimuth), level * std::sin(azimuth), up};
  }

  static int wrapped(int column) { return column & (kColumns - 1); }

  RangeView() = default;

  /// Keeps the nearest of the rays in each direction. Each has at least one step.
  RangeView(Span<const Ray> rays, float step_m, float reach_m)
      : step_m_(step_m), reach_m_(reach_m) {
    mark_directions(rays);
    for (const Ray& ray : rays) {
      std::uint16_t& steps = steps_[rank_of(ray.column, ray.row)];
      steps = std::min(steps, ray.steps);
      std::uint16_t& farthest = farthest_[ray.column / kPatch * kPatchRows + ray.row / kPatch];
      farthest = std::max(farthest, ray.steps);
      excess_above_ += ray.row >= kAllRows / 2 ? 1 : -1;
    }
    for (std::size_t first = 0; first < farthest_.size(); first += kPatchRows) {
      for (int row = 0; row < kPatchRows; ++row)
        farthest_in_rows_[row] = std::max(farthest_in_rows_[row], farthest_[first + row]);
    }
  }

  /// Ranges are capped a little past `reach_m`, since all that a far return says is that the space
  /// before it is free. A point at zero is no return.
  static RangeView of(Span<const Vec3f> points, float step_m, float reach_m) {
    step_m = std::max(step_m, kCap * reach_m / (UINT16_MAX - 1));
    std::vector<Ray> rays(points.size());
    std::vector<std::uint32_t> sources(points.size());
    std::size_t kept = 0;
    for_each_batch(
        points.data(), 0, points.size(),
        [&, step_m, reach_m](std::size_t first, std::size_t count, const PointBatch& batch) {
          PointBatch::Array<int> columns, rows, steps;
          for (std::size_t i = 0; i < count; ++i) {
            Bearing at = bearing_of(batch[i]);
            columns[i] = wrapped(static_cast<int>(at.column));
            rows[i] = static_cast<int>(at.row);
            steps[i] = static_cast<int>(at.range_m > 0) +
                       static_cast<int>(smaller(at.range_m, kCap * reach_m) * (1 / step_m));
          }
          for (std::size_t i = 0; i < count; ++i) {
            rays[kept] = {static_cast<std::uint16_t>(columns[i]),
                          static_cast<std::uint16_t>(rows[i]),
                          static_cast<std::uint16_t>(steps[i])};
            sources[kept] = static_cast<std::uint32_t>(first + i);
            kept += static_cast<std::size_t>(steps[i] > 0);
          }
        });
    rays.resize(kept);
    RangeView view(rays, step_m, reach_m);
    if (view.size() < rays.size()) view.find_penetrated(rays, sources, points);
    return view;
  }

  /// Of the points that it was made `of`, those whose ray gave a second return further on.
  const std::vector<std::uint32_t>& penetrated() const { return penetrated_; }

  std::size_t size() const { return steps_.size(); }
  float step_m() const { return step_m_; }
  /// Its scan was not mapped beyond this range, so the view gives no evidence there.
  float reach_m() const { return reach_m_; }
  int first_row() const { return first_row_; }
  int end_row() const { return first_row_ + rows_; }
  /// A 2D scanner's, which has no rays above or below.
  bool planar() const { return rows_ <= 3; }

  /// 0 for no return. The row must lie from `first_row` to before `end_row`.
  std::uint16_t steps_at(int column, int row) const {
    const std::size_t bit = bit_of(column, row);
    return (filled_[bit / 64] >> bit % 64 & 1) != 0 ? steps_[rank_of(column, row)] : 0;
  }

  /// Its returns, row by row.
  std::vector<Ray> rays() const {
    std::vector<Ray> by_column;
    by_column.reserve(size());
    std::vector<std::size_t> starts(kAllRows + 1);
    for (int column = 0; column < kColumns; ++column) {
      for (int row = first_row_; row < end_row(); row += kReachRows) {
        std::uint32_t bits = columns_at(column, row)[0] >> kReachRows & kReachBits;
        for (; bits != 0; bits &= bits - 1) {
          const int found = row + __builtin_ctz(bits);
          by_column.push_back({static_cast<std::uint16_t>(column),
                               static_cast<std::uint16_t>(found), steps_[by_column.size()]});
          ++starts[found + 1];
        }
      }
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Ray> by_row(size());
    for (const Ray& ray : by_column) by_row[starts[ray.row]++] = ray;
    return by_row;
  }

  /// Of a direction that has a return.
  float range_at(int column, int row) const {
    return (static_cast<float>(steps_[rank_of(column, row)]) - 0.5F) * step_m_;
  }

  /// The nearest row with a return at or above `row`, or -1. `row` may be `end_row()`.
  int above(int column, int row) const {
    const std::uint32_t bits = columns_at(column, row)[0] >> kReachRows & kReachBits;
    return bits == 0 ? -1 : row + __builtin_ctz(bits);
  }

  /// The nearest row with a return strictly below `row`, or -1.
  int below(int column, int row) const {
    const std::uint32_t bits = columns_at(column, row)[0] & kReachBits;
    return bits == 0 ? -1 : row - kReachRows + 31 - __builtin_clz(bits);
  }

  /// The returns around one direction, a column at a time.
  class Columns {
   public:
    /// For the column that many to the side, a bit for each row with a return: from `kReachRows`
    /// below the direction's row to as many from it upwards. Higher bits mean nothing.
    std::uint64_t operator[](int step) const {
      std::uint64_t bits = 0;
      std::memcpy(&bits, centre_ + step * stride_, sizeof bits);
      return bits >> shift_;
    }

    void prefetch(int step) const { __builtin_prefetch(centre_ + step * stride_); }

   private:
    friend RangeView;
    const char* centre_;
    std::ptrdiff_t stride_;
    std::size_t shift_;
  };

  /// Steps of up to `kReachColumns` are allowed. `row` may be `end_row()`.
  Columns columns_at(int column, int row) const {
    const std::size_t bit = bit_of(column, row) - kReachRows;
    Columns columns;
    columns.centre_ = reinterpret_cast<const char*>(filled_.data()) + bit / 8;
    columns.stride_ = column_bytes_;
    columns.shift_ = bit % 8;
    return columns;
  }

  /// Whether most returns lie below the sensor's x-y plane, as they do unless it is upside down.
  bool leans_down() const { return excess_above_ < 0; }

  /// Whether a return at about this elevation, in any direction, is at least that far.
  bool reaches_in_row(int row, float range_m) const {
    return static_cast<float>(farthest_in_rows_[row / kPatch]) * step_m_ > range_m;
  }

  /// Counts only an eighth of the columns, and scales up.
  std::size_t directions_shared_with(const RangeView& other) const {
    std::size_t shared = 0;
    for (int column = 0; column < kColumns; column += kPatch) {
      for (int row = std::max(first_row_, other.first_row_);
           row < std::min(end_row(), other.end_row()); ++row)
        shared += static_cast<std::size_t>(steps_at(column, row) != 0 &&
                                           other.steps_at(column, row) != 0);
    }
    return shared * kPatch;
  }

  /// False only if no ray within `radius_m` of `centre`, in the sensor's frame, gets that far.
  bool may_reach(const Vec3f& centre, float radius_m) const {
    if (rows_ == 0 || squared_norm(centre) > square(reach_m_ + radius_m)) return false;
    const Bearing at = bearing_of(centre);
    const float off_axis_m = std::sqrt(square(centre.x) + square(centre.y));
    constexpr float kSmallAngles = 3;  // Any nearer, and the angles below would be too small.
    if (off_axis_m < kSmallAngles * radius_m) return true;
    const float columns = radius_m / off_axis_m / kColumnRad,
                rows = radius_m / at.range_m / kRowRad;
    const int low = std::max(static_cast<int>(at.row - rows), first_row_) / kPatch;
    const int high = std::min(static_cast<int>(at.row + rows), end_row() - 1) / kPatch;
    const auto needed = static_cast<int>((at.range_m - radius_m) / step_m_);
    const int last = static_cast<int>(at.column + columns) / kPatch;
    for (int patch = static_cast<int>(at.column - columns) / kPatch; patch <= last; ++patch) {
      const std::uint16_t* column = &farthest_[patch % (kColumns / kPatch) * kPatchRows];
      for (int row = low; row <= high; ++row) {
        if (column[row] > needed) return true;
      }
    }
    return false;
  }

 private:
  static constexpr float kCap = 1.075F;
  static constexpr std::uint32_t kReachBits = (1U << kReachRows) - 1;
  static constexpr int kPatch = 8, kPatchRows = kAllRows / kPatch;

  void mark_directions(Span<const Ray> rays) {
    int low = kAllRows, high = -1;
    for (const Ray& ray : rays) {
      low = std::min<int>(low, ray.row);
      high = std::max<int>(high, ray.row);
    }
    first_row_ = std::min(low, high + 1);
    rows_ = std::max(high + 1 - low, 0);
    column_bytes_ = (rows_ + kReachRows + 7) / 8;
    filled_.assign(bit_of(kColumns + kReachColumns, first_row_) / 64 + 2, 0);
    for (const Ray& ray : rays) {
      const std::size_t bit = bit_of(ray.column, ray.row);
      filled_[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
    std::uint32_t count = 0;
    before_.resize(filled_.size());
    for (std::size_t i = 0; i < filled_.size(); ++i)
      before_[i] = std::exchange(count, count + count_bits(filled_[i]));
    // The columns at each end are repeated beyond the other, so that a search need not wrap.
    const std::size_t repeated = kReachColumns * column_bytes_ / 8,
                      turn = kColumns * column_bytes_ / 8;
    std::copy_n(&filled_[turn], repeated, filled_.begin());
    std::copy_n(&filled_[repeated], repeated, &filled_[repeated + turn]);
    steps_.assign(count, UINT16_MAX);
    farthest_.assign(std::size_t{kColumns} / kPatch * kPatchRows, 0);
  }

  /// A dense lidar sends several rays in one cell, so the directions themselves must agree.
  void find_penetrated(Span<const Ray> rays, Span<const std::uint32_t> sources,
                       Span<const Vec3f> points) {
    constexpr float kSameRayRad = 1e-3F, kLeastGapM = 0.3F;
    std::vector<std::uint32_t> nearest(size());
    std::vector<std::pair<std::size_t, std::uint32_t>> later;  // Each with its cell's rank.
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const std::size_t rank = rank_of(rays[i].column, rays[i].row);
      const int behind = rays[i].steps - steps_[rank];
      if (behind == 0) nearest[rank] = sources[i];
      if (static_cast<float>(behind) * step_m_ > kLeastGapM) later.emplace_back(rank, sources[i]);
    }
    for (const auto& [rank, source] : later) {
      const Vec3f &first = points[nearest[rank]], &second = points[source];
      if (norm(cross(first, second)) < kSameRayRad * dot(first, second))
        penetrated_.push_back(nearest[rank]);
    }
  }

  /// Empty bits pad each column, so a search never reads its neighbour by mistake.
  std::size_t bit_of(int column, int row) const {
    return (column + kReachColumns) * column_bytes_ * 8 + kReachRows + row - first_row_;
  }

  std::size_t rank_of(int column, int row) const {
    const std::size_t bit = bit_of(column, row);
    return before_[bit / 64] + count_bits(filled_[bit / 64] & ((std::uint64_t{1} << bit % 64) - 1));
  }

  float step_m_ = 1, reach_m_ = 0;
  int first_row_ = 0, rows_ = 0, column_bytes_ = 0;
  int excess_above_ = 0;  // The returns above the sensor, less those below.
  std::vector<std::uint64_t> filled_;
  std::vector<std::uint32_t> before_;  // The set bits before each word.
  std::vector<std::uint16_t> steps_;   // For each set bit.
  std::vector<std::uint32_t> penetrated_;
  std::vector<std::uint16_t> farthest_;  // In each patch of directions.
  std::array<std::uint16_t, kPatchRows> farthest_in_rows_{};
};

}  // namespace changedet
