// A scan's rays at their pose, and their outcomes on a list of surfels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "changedet/evidence/rays/probe.hpp"

namespace changedet {

/// Railings, glass and dark objects return rays only at short range, so a pass from well beyond a
/// surfel's farthest hit is ignored. The limit is longer if its own visit never saw through it.
inline float range_of_hits_m(const Surfel& surfel, float voxel_m) {
  constexpr float kMargin = 1.3F, kSlackVoxels = 10, kOpaqueSlackVoxels = 60;
  const bool is_opaque = surfel.own.passes == 0 && surfel.form != Form::thin;
  return (kMargin * Surfel::kRangeStep * static_cast<float>(surfel.farthest) +
          (is_opaque ? kOpaqueSlackVoxels : kSlackVoxels)) *
         voxel_m;
}

/// A surfel to be probed. Its position is in the frame of some `Lattice`.
struct PlacedSurfel {
  const Surfel* surfel = nullptr;
  Vec3f position;
  bool from_anywhere = false;  ///< A pass counts from any range and either side.
};

struct DoNothing {
  template <class T>
  void operator()(const T&) const {}
};

namespace detail {

/// Probes a small batch of surfels step by step. Each step filters out most of the remaining ones
/// without branching, and the first is vectorised.
class ProbeBatch {
 public:
  static constexpr std::size_t kMost = 128;

  ProbeBatch(const RangeView& view, const Posef& sensor_from_local, const Tolerance& tolerance)
      : view_(view), sensor_from_local_(sensor_from_local), tolerance_(tolerance) {}

  /// Calls `tell(i, outcome)` for each of at most `kMost` surfels that may have an outcome.
  template <class Tell, class Reached>
  void run(Span<const PlacedSurfel> surfels, const Tell& tell, const Reached& reached) {
    project(surfels);
    keep_if([&](std::size_t i) { return has_ray_in_window(i); });
    for (std::size_t n = 0; n < count_; ++n)
      rays_[open_[n]].cell = search(open_[n]).nearest(columns_[open_[n]]);
    keep_if([&](std::size_t i) { return gets_that_far(i); });
    for (std::size_t n = 0; n < count_; ++n) reached(open_[n]);
    // The nearest ray decides most surfels.
    keep_if([&](std::size_t i) {
      const Surfel& surfel = *surfels[i].surfel;
      rays_[i].target =
          Target::of(view_, line(i), surfel.form, sensor_from_local_.rotate(surfel.axis.get()));
      const NearRay ray = search(i).ray_at(rays_[i].cell);
      rays_[i].end = RayEnd::of(ray, rays_[i].length_m, rays_[i].target, tolerance_);
      return all_true(any_true(rays_[i].end.is_hit, rays_[i].end.is_beyond),
                      ray.squared_miss_rad < square(window_rad_[i]));
    });
    for (std::size_t n = 0; n < count_; ++n) {
      const Ray& ray = rays_[open_[n]];
      tell(open_[n], ray.end.is_hit ? RayOutcome::hit
                                    : judge_pass(view_, line(open_[n]), ray.target,
                                                 search(open_[n]).ray_at(ray.cell), ray.end.offset,
                                                 tolerance_));
    }
  }

 private:
  struct Ray {
    RaySearch::Cell cell;
    float length_m;
    Target target;
    RayEnd end;
  };

  void project(Span<const PlacedSurfel> surfels) {
    count_ = surfels.size();
    for (std::size_t i = 0; i < count_; ++i) {
      open_[i] = static_cast<std::uint32_t>(i);
      x_[i] = surfels[i].position.x;
      y_[i] = surfels[i].position.y;
      z_[i] = surfels[i].position.z;
    }
    const WindowSize size(view_, tolerance_.voxel_m);
    for (std::size_t i = 0; i < surfels.size(); ++i) {
      Sightline line = Sightline::to(sensor_from_local_ * Vec3f{x_[i], y_[i], z_[i]});
      AngularWindow window = size.around(line);
      x_[i] = line.sight.x;
      y_[i] = line.sight.y;
      z_[i] = line.sight.z;
      column_[i] = line.at.column;
      row_[i] = line.at.row;
      range_m_[i] = line.at.range_m;
      level_[i] = line.level;
      window_rad_[i] = window.radius_rad;
      columns_[i] = window.columns;
      rows_[i] = window.rows;
    }
  }

  Sightline line(std::size_t i) const {
    return {{column_[i], row_[i], range_m_[i]}, {x_[i], y_[i], z_[i]}, level_[i]};
  }
  RaySearch search(std::size_t i) const { return {view_, line(i).at, level_[i]}; }

  template <class Stays>
  void keep_if(const Stays& stays) {
    std::array<std::uint32_t, kMost> answers;
    const std::size_t count = count_;
    for (std::size_t n = 0; n < count; ++n) answers[n] = stays(open_[n]);
    std::size_t kept = 0;
    for (std::size_t n = 0; n < count; ++n) {
      open_[kept] = open_[n];
      kept += answers[n];
    }
    count_ = kept;
  }

  bool has_ray_in_window(std::size_t i) const {
    return all_true(range_m_[i] <= view_.reach_m(), range_m_[i] >= tolerance_.voxel_m,
                    search(i).any_within(columns_[i], rows_[i]));
  }

  bool gets_that_far(std::size_t i) {
    const float length_m = rays_[i].length_m =
        view_.range_at(RangeView::wrapped(rays_[i].cell.column), rays_[i].cell.row);
    return length_m > range_m_[i] - tolerance_.voxel_m - tolerance_.depth_m(range_m_[i]);
  }

  const RangeView& view_;
  Posef sensor_from_local_;
  Tolerance tolerance_;
  std::size_t count_ = 0;
  // Left uninitialised, since clearing them would cost more than probing a small batch.
  std::array<std::uint32_t, kMost> open_;
  std::array<float, kMost> x_, y_, z_, column_, row_, range_m_, level_, window_rad_;
  std::array<int, kMost> columns_, rows_;
  union {
    std::array<Ray, kMost> rays_;
  };
};

}  // namespace detail

struct PlacedView {
  const RangeView* view = nullptr;
  Posef sensor_from_local;
  Vec3f origin;

  PlacedView() = default;
  PlacedView(const RangeView& rays, const Posef& local_from_sensor)
      : view(&rays),
        sensor_from_local(local_from_sensor.inverse()),
        origin(local_from_sensor.translation) {}

  /// Calls `tell(i, outcome)`, in order, for each surfel whose outcome is not `none`.
  /// A surfel's shape is not read before `reached(i)` is called, which is when a ray gets that far.
  template <class Tell, class Reached = DoNothing>
  void probe(Span<const PlacedSurfel> surfels, const Tolerance& tolerance, const Tell& tell,
             const Reached& reached = {}) const {
    constexpr std::size_t kBatch = detail::ProbeBatch::kMost;
    if (view->size() == 0) return;
    detail::ProbeBatch batch(*view, sensor_from_local, tolerance);
    for (std::size_t begin = 0; begin < surfels.size(); begin += kBatch) {
      batch.run(
          {&surfels[begin], std::min(kBatch, surfels.size() - begin)},
          [&](std::size_t i, RayOutcome outcome) {
            if (outcome == RayOutcome::hit ||
                (outcome != RayOutcome::none &&
                 is_comparable(surfels[begin + i], tolerance.voxel_m)))
              tell(begin + i, outcome);
          },
          [&](std::size_t i) { reached(begin + i); });
    }
  }

  RayOutcome probe(const PlacedSurfel& surfel, const Tolerance& tolerance) const {
    RayOutcome result = RayOutcome::none;
    probe({&surfel, 1}, tolerance, [&](std::size_t, RayOutcome outcome) { result = outcome; });
    return result;
  }

 private:
  /// Whether a pass from here counts. Glass, mirrors and fences look different from behind.
  bool is_comparable(const PlacedSurfel& placed, float voxel_m) const {
    const Vec3f ray = origin - placed.position;
    return placed.from_anywhere || (norm(ray) < range_of_hits_m(*placed.surfel, voxel_m) &&
                                    (view->planar() || placed.surfel->faces(ray)));
  }
};

}  // namespace changedet
