// Probes a small batch of surfels step by step. Each step leaves fewer open, and packs those into
// flat arrays, so that the arithmetic is vectorised and no branch depends on a surfel.
#pragma once

#include <array>
#include <cstdint>

#include "changedet/core/dispatch.hpp"
#include "changedet/core/point_batch.hpp"
#include "changedet/evidence/rays/probe.hpp"

namespace changedet {

/// A surfel to be probed. Its position is in the frame of some `Lattice`.
struct PlacedSurfel {
  const Surfel* surfel = nullptr;
  Vec3f position;
  bool from_anywhere = false;  ///< A pass counts from any range and either side.
};

namespace detail {

/// Its arrays are left uninitialised, since clearing them would cost more than probing a few.
class ProbeBatch {
 public:
  static constexpr std::size_t kMost = PointBatch::kMost;
  template <class T>
  using Array = PointBatch::Array<T>;

  /// It borrows at most `kMost` surfels, and may then probe them with any number of views.
  ProbeBatch(Span<const PlacedSurfel> surfels, const Tolerance& tolerance)
      : surfels_(surfels), tolerance_(tolerance) {
    for (std::size_t i = 0; i < surfels.size(); ++i) {
      positions_.set(i, surfels[i].position);
      squared_limit_[i] = Boxf::kHuge;
    }
  }

  Span<const PlacedSurfel> surfels() const { return surfels_; }
  const Tolerance& tolerance() const { return tolerance_; }

  /// Views from this far or more are not asked about that surfel.
  void limit(std::size_t i, float range_m) { squared_limit_[i] = square(range_m); }

  /// A scan's rays at their pose. Surfels from `limit_m` on are not probed.
  struct Source {
    const RangeView* view;
    Posef sensor_from_local;
    Vec3f origin;
    float limit_m;
  };

  /// Calls `reached(i)` for each surfel that a ray gets as far as, before it reads any shape, and
  /// then `tell(i, outcome)`, in order, for each that has an outcome.
  template <class Reached, class Tell>
  void run(const Source& source, const Reached& reached, const Tell& tell) {
    source_ = source;
    widest<find_rays>()(*this);
    if (count_ == 0) return;
    for (std::size_t n = 0; n < count_; ++n) reached(index_[n]);
    widest<judge>()(*this);
    for (std::size_t n = 0; n < count_; ++n) {
      if (outcome_[n] != RayOutcome::none) tell(index_[n], outcome_[n]);
    }
  }

  /// The first half of `run`: it leaves open the surfels whose nearest ray gets that far.
  static void find_rays(ProbeBatch& batch) {
    batch.keep_within_limit();
    batch.project();
    batch.find_nearest();
  }

  /// The second: the nearest ray decides most surfels, and those around it the rest.
  static void judge(ProbeBatch& batch) {
    batch.read_shapes();
    batch.follow_nearest();
    batch.find_surrounding();
    for (int quadrant = 0; quadrant < 4; ++quadrant) batch.follow_surrounding(quadrant);
    batch.judge_passes();
  }

 private:
  /// Rays, by their cells and lengths.
  struct Rays {
    Array<int> column, row;
    Array<float> length_m;
  };

  /// Fills `open_` with the numbers below `count` for which `stays`, and returns how many.
  template <class Stays>
  std::size_t select(std::size_t count, const Stays& stays) {
    Array<std::uint32_t> answers;
    for (std::size_t n = 0; n < count; ++n) answers[n] = stays(n);
    std::size_t kept = 0;
    for (std::size_t n = 0; n < count; ++n) {
      open_[kept] = static_cast<std::uint32_t>(n);
      kept += answers[n];
    }
    return kept;
  }

  void keep_within_limit() {
    const float squared_limit = square(source_.limit_m);
    count_ = select(surfels_.size(), [&](std::size_t i) {
      const float squared = squared_norm(source_.origin - positions_[i]);
      return all_true(squared < squared_limit_[i], squared < squared_limit);
    });
    for (std::size_t n = 0; n < count_; ++n) {
      index_[n] = open_[n];
      sight_.set(n, positions_[open_[n]]);
    }
  }

  void project() {
    const WindowSize size(*source_.view, tolerance_.voxel_m);
    const Posef pose = source_.sensor_from_local;
    for (std::size_t n = 0, count = count_; n < count; ++n) {
      Sightline line = Sightline::to(pose * sight_[n]);
      AngularWindow window = size.around(line);
      set_line(n, line);
      window_rad_[n] = window.radius_rad;
      columns_[n] = window.columns;
      rows_[n] = window.rows;
    }
  }

  void find_nearest() {
    const RangeView& view = *source_.view;
    for (std::size_t n = 0; n < count_; ++n) search(n).prefetch(columns_[n]);
    const std::size_t in_window = select(count_, [&](std::size_t n) {
      return all_true(range_m_[n] <= view.reach_m(), range_m_[n] >= tolerance_.voxel_m,
                      search(n).any_within(columns_[n], rows_[n]));
    });
    for (std::size_t k = 0; k < in_window; ++k) {
      const RaySearch::Cell cell = search(open_[k]).nearest(columns_[open_[k]]);
      nearest_.column[k] = cell.column;
      nearest_.row[k] = cell.row;
    }
    for (std::size_t k = 0; k < in_window; ++k)
      nearest_.length_m[k] = view.range_at(RangeView::wrapped(nearest_.column[k]), nearest_.row[k]);
    Array<std::uint32_t> lines;
    std::copy_n(open_.begin(), in_window, lines.begin());
    count_ = select(in_window, [&](std::size_t k) {
      const float range_m = range_m_[lines[k]];
      return nearest_.length_m[k] > range_m - tolerance_.voxel_m - tolerance_.depth_m(range_m);
    });
    for (std::size_t n = 0; n < count_; ++n) {
      const std::size_t k = open_[n], from = lines[k];
      set_line(n, line(from));
      window_rad_[n] = window_rad_[from];
      index_[n] = index_[from];
      move_nearest(n, k);
    }
  }

  /// Planes fitted to a 2D scanner's one ring mean nothing.
  void read_shapes() {
    const bool is_planar = source_.view->planar();
    for (std::size_t n = 0; n < count_; ++n) {
      const Surfel& surfel = *surfels_[index_[n]].surfel;
      form_[n] = static_cast<int>(is_planar ? Form::thin : surfel.form);
      normal_.set(n, surfel.axis.get());
    }
  }

  void follow_nearest() {
    const Posef pose = source_.sensor_from_local;
    const Tolerance tolerance = tolerance_;
    for (std::size_t n = 0, count = count_; n < count; ++n) {
      normal_.set(n, Target::normal_of(line(n), pose.rotate(normal_[n])));
      NearRay ray = ray_of(nearest_, n);
      RayEnd end = RayEnd::of(ray, nearest_.length_m[n], target(n), tolerance);
      findings_[n] = findings_of(ray, end, target(n), tolerance) &
                     -static_cast<int>(ray.squared_miss_rad < square(window_rad_[n]));
    }
    for (std::size_t n = 0, count = count_; n < count; ++n)
      outcome_[n] = (findings_[n] & kHits) != 0 ? RayOutcome::hit : RayOutcome::none;
    passing_ = select(count_, [&](std::size_t n) {
      return (findings_[n] & (kHits | kEndsBeyond)) == kEndsBeyond;
    });
    for (std::size_t k = 0; k < passing_; ++k) {
      const std::size_t n = open_[k];
      set_line(k, line(n));
      move_nearest(k, n);
      normal_.set(k, normal_[n]);
      form_[k] = form_[n];
      findings_[k] = findings_[n];
    }
  }

  void find_surrounding() {
    constexpr float kUnsureOfDepth = 0.25F;  // A ray this near the row may be on either side.
    const RangeView& view = *source_.view;
    for (std::size_t k = 0; k < passing_; ++k) {
      const auto cells =
          search(k).surrounding(kUnsureOfDepth * tolerance_.depth_m(range_m_[k]) / range_m_[k]);
      for (int quadrant = 0; quadrant < 4; ++quadrant) {
        around_[quadrant].column[k] = cells[quadrant].column;
        around_[quadrant].row[k] = cells[quadrant].row;
      }
    }
    for (Rays& rays : around_) {
      for (std::size_t k = 0; k < passing_; ++k) {
        // Where there is none, the nearest is read in its place, and then ignored.
        const Rays& read = rays.row[k] < 0 ? nearest_ : rays;
        rays.length_m[k] = view.range_at(RangeView::wrapped(read.column[k]), read.row[k]);
      }
    }
  }

  void follow_surrounding(int quadrant) {
    const Rays& rays = around_[quadrant];
    const Tolerance tolerance = tolerance_;
    Array<int> findings;
    for (std::size_t k = 0, count = passing_; k < count; ++k) {
      NearRay ray = ray_of(rays, k), nearest = ray_of(nearest_, k);
      RayEnd end = RayEnd::of(ray, rays.length_m[k], target(k), tolerance),
             first = RayEnd::of(nearest, nearest_.length_m[k], target(k), tolerance);
      const bool grazes = all_true(
          std::abs(ray.up_rad - nearest.up_rad) > std::abs(ray.across_rad - nearest.across_rad),
          lies_between(end.offset, first.offset, tolerance.depth_m(range_m_[k])));
      findings[k] = (findings_of(ray, end, target(k), tolerance) + kGrazes * grazes) &
                    -static_cast<int>(rays.row[k] >= 0);
    }
    for (std::size_t k = 0; k < passing_; ++k) findings_around_[k][quadrant] = findings[k];
  }

  void judge_passes() {
    for (std::size_t k = 0; k < passing_; ++k) {
      const bool is_central =
          ray_of(nearest_, k).squared_miss_rad < square(tolerance_.radius_m() / range_m_[k]);
      outcome_[open_[k]] =
          judge_pass(static_cast<Form>(form_[k]), findings_[k], is_central, findings_around_[k]);
    }
  }

  Sightline line(std::size_t n) const {
    return {{column_[n], row_[n], range_m_[n]}, sight_[n], level_[n]};
  }
  void set_line(std::size_t n, const Sightline& to) {
    sight_.set(n, to.sight);
    column_[n] = to.at.column;
    row_[n] = to.at.row;
    range_m_[n] = to.at.range_m;
    level_[n] = to.level;
  }
  void move_nearest(std::size_t to, std::size_t from) {
    nearest_.column[to] = nearest_.column[from];
    nearest_.row[to] = nearest_.row[from];
    nearest_.length_m[to] = nearest_.length_m[from];
  }
  RaySearch search(std::size_t n) const { return {*source_.view, line(n).at, level_[n]}; }
  Target target(std::size_t n) const {
    return {range_m_[n], form_[n] == static_cast<int>(Form::flat), normal_[n]};
  }
  NearRay ray_of(const Rays& rays, std::size_t n) const {
    return search(n).ray_at({rays.column[n], rays.row[n]});
  }

  Span<const PlacedSurfel> surfels_;
  Tolerance tolerance_;
  PointBatch positions_;
  Array<float> squared_limit_;

  Source source_{};
  std::size_t count_ = 0, passing_ = 0;
  Array<std::uint32_t> open_;
  // For each open surfel.
  Array<std::uint32_t> index_;
  Array<RayOutcome> outcome_;
  // The same, and in the end for each whose nearest ray passes.
  PointBatch sight_, normal_;
  Array<float> column_, row_, range_m_, level_, window_rad_;
  Array<int> columns_, rows_, form_, findings_;
  Rays nearest_;
  std::array<Rays, 4> around_;
  Array<std::array<int, 4>> findings_around_;
};

}  // namespace detail
}  // namespace changedet
