// What one scan's rays say about one surfel. It looks at the nearest ray in each quadrant around
// the surfel (Underwood et al., ICRA 2013), which needs no beam model.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/evidence/range_view.hpp"
#include "changedet/evidence/tolerance.hpp"

namespace changedet {
namespace detail {

/// A scan with fewer was thinned, so the gaps between its rays say nothing.
inline constexpr std::size_t kUnthinnedRays = 6000;

/// A ray, by its angles from the direction that was asked about.
struct NearRay {
  float squared_miss_rad = 0;
  float across_rad = 0, up_rad = 0;
  int column = 0, row = -1;
  bool found() const { return row >= 0; }
};

/// Finds the rays around one direction of a view.
class RaySearch {
 public:
  /// `level` is the cosine of the direction's elevation.
  RaySearch(const RangeView& view, const Bearing& at, float level, float window_rad)
      : view_(view),
        at_(at),
        column_rad_(RangeView::kColumnRad * level),
        row_rad_(RangeView::kRowRad / level),
        squared_window_(square(window_rad)),
        split_(std::clamp(floor_to_int(at.row + 0.5F), view.first_row(), view.end_row())) {}

  NearRay nearest() const {
    NearRay best{squared_window_};
    const int own = static_cast<int>(at_.column),
              towards = at_.column - static_cast<float>(own) < 0.5F ? -1 : 1;
    for (int tried = 0; tried < 2 * kReachColumns; ++tried) {
      const int step = (tried + 1) / 2 * (tried % 2 == 0 ? -towards : towards);
      if (!offer_column(own + step, best, best)) break;
    }
    return best;
  }

  /// Left above, left below, right above and right below. A ray within `margin_rad` of the
  /// direction's row may truly pass on either side, so the next one is taken.
  std::array<NearRay, 4> surrounding(float margin_rad) const {
    const int margin = 1 + static_cast<int>(margin_rad / row_rad_);
    std::array<NearRay, 4> rays;
    rays.fill({squared_window_});
    for (int side = 0; side < 2; ++side) {
      const int first = static_cast<int>(at_.column - 0.5F) + side;
      for (int tried = 0; tried < kReachColumns; ++tried) {
        if (!offer_column(first + tried * (2 * side - 1), rays[2 * side], rays[2 * side + 1],
                          view_.planar() ? 0 : margin))
          break;
      }
    }
    return rays;
  }

 private:
  static constexpr int kReachColumns = 12;

  /// False if the column, and so any beyond it, is too far off to matter.
  bool offer_column(int unwrapped, NearRay& above, NearRay& below, int margin = 0) const {
    const float across = (static_cast<float>(unwrapped) + 0.5F - at_.column) * column_rad_;
    if (square(across) >= std::max(above.squared_miss_rad, below.squared_miss_rad)) return false;
    const int column = RangeView::wrapped(unwrapped);
    const auto offer = [&](NearRay& best, int row) {
      const float up = (static_cast<float>(row) + 0.5F - at_.row) * row_rad_;
      const float miss = square(across) + square(up);
      if (row >= 0 && miss < best.squared_miss_rad) best = {miss, across, up, column, row};
    };
    offer(above, view_.above(column, std::min(split_ + margin, view_.end_row())));
    offer(below, view_.below(column, std::max(split_ - margin, view_.first_row())));
    return true;
  }

  const RangeView& view_;
  Bearing at_;
  float column_rad_, row_rad_, squared_window_;
  int split_;
};

/// One ray's part in the outcome.
struct RayVerdict {
  Vec3f end;  ///< From the surfel: along the line of sight, across it and up.
  RayOutcome stop = RayOutcome::pass;  ///< If it ends at the surfel, `hit` or, less surely, `none`.
  bool ends_beyond = false, meets = false;
};

/// `normal` has the same axes, and points at the sensor.
inline RayVerdict judge_ray(const NearRay& ray, float length_m, float range_m, Form form,
                            const Vec3f& normal, const Tolerance& tolerance) {
  constexpr float kDiscVoxels = 0.55F;  // A disc of about one voxel face's area.
  const Vec3f end{length_m - range_m, ray.across_rad * length_m, ray.up_rad * length_m};
  if (tolerance.touches(form, normal, end, range_m))
    return {end, tolerance.touches(form, normal, end, tolerance.sure_range_m(range_m))
                     ? RayOutcome::hit
                     : RayOutcome::none};
  if (form != Form::flat) {
    return {end, RayOutcome::pass, end.x > 2 * tolerance.depth_m(range_m),
            ray.squared_miss_rad * square(range_m) < square(tolerance.radius_m())};
  }
  // A grazing ray comes near a plane and ends far beyond, though it never goes through.
  if (-dot(normal, end) <= tolerance.depth_m(range_m)) return {end};
  const float crossing_m = normal.x * range_m / dot(normal, Vec3f{1, ray.across_rad, ray.up_rad});
  const float squared_off =
      square(crossing_m - range_m) + ray.squared_miss_rad * square(crossing_m);
  return {end, RayOutcome::pass, true, squared_off < square(kDiscVoxels * tolerance.voxel_m)};
}

/// Whether the surfel may lie on a surface that runs from one ray's end to another's, as the ground
/// does between two rings.
inline bool lies_between(const Vec3f& near_end, const Vec3f& far_end, float depth_m) {
  if (near_end.x > 0) return false;
  const Vec3f crossing = near_end + (far_end - near_end) * (near_end.x / (near_end.x - far_end.x));
  return std::abs(crossing.z) < depth_m;
}

}  // namespace detail

/// `position` is in the frame of the view's sensor. `axis_of()` gives the surfel's axis in it too.
template <class AxisOf>
RayOutcome probe(const RangeView& view, const Vec3f& position, Form form, const AxisOf& axis_of,
                 const Tolerance& tolerance) {
  constexpr float kBracketVoxels = 3.5F;  // Rays farther off than this say nothing.
  const Bearing at = RangeView::bearing_of(position);
  if (view.size() == 0 || at.range_m > view.reach_m() || at.range_m < tolerance.voxel_m)
    return RayOutcome::none;
  const float voxel_rad = tolerance.voxel_m / at.range_m;
  const Vec3f sight = position / at.range_m;
  const float level = std::sqrt(std::max(1 - square(sight.z), 0.01F));
  const float window_rad =
      (view.size() < detail::kUnthinnedRays ? Tolerance::kBallVoxels : kBracketVoxels) * voxel_rad;
  const detail::NearRay nearest = detail::RaySearch(view, at, level, window_rad).nearest();
  if (!nearest.found()) return RayOutcome::none;

  if (view.planar()) form = Form::thin;  // Planes fitted to one ring mean nothing.
  const Vec3f axis = form == Form::flat ? axis_of() : Vec3f{};
  const float along = dot(axis, sight);
  const Vec3f normal = Vec3f{along, (axis.y * sight.x - axis.x * sight.y) / level,
                             (axis.z - along * sight.z) / level} *
                       (along > 0 ? -1.0F : 1.0F);
  const auto judge = [&](const detail::NearRay& ray) {
    return detail::judge_ray(ray, view.range_at(ray.column, ray.row), at.range_m, form, normal,
                             tolerance);
  };
  // The nearest ray settles most of a scene.
  const detail::RayVerdict first = judge(nearest);
  if (first.stop != RayOutcome::pass) return first.stop;
  if (!first.ends_beyond) return RayOutcome::none;

  int found = 0, beyond = 0, enclosing = 0;
  bool met = first.meets, grazed = false;
  for (const detail::NearRay& ray :
       detail::RaySearch(view, at, level, 1)
           .surrounding(tolerance.depth_m(at.range_m) / 4 / at.range_m)) {
    if (!ray.found()) continue;
    const detail::RayVerdict verdict = judge(ray);
    if (verdict.stop != RayOutcome::pass) return verdict.stop;
    ++found;
    beyond += static_cast<int>(verdict.ends_beyond);
    enclosing += static_cast<int>(verdict.ends_beyond &&
                                  ray.squared_miss_rad < square(kBracketVoxels * voxel_rad));
    met |= verdict.ends_beyond && verdict.meets;
    grazed |=
        std::abs(ray.up_rad - nearest.up_rad) > std::abs(ray.across_rad - nearest.across_rad) &&
        detail::lies_between(verdict.end, first.end, tolerance.depth_m(at.range_m));
  }
  // Without a shape, only the rays around it can tell a pass from a graze.
  const bool has_shape = form == Form::flat || form == Form::scattered;
  if (met && (has_shape ? !grazed : beyond == found)) return RayOutcome::pass;
  if (enclosing < 4) return RayOutcome::none;
  return nearest.squared_miss_rad < square(tolerance.radius_m() / at.range_m) ? RayOutcome::pass
                                                                              : RayOutcome::bracket;
}

/// Whether a return of `view` stands alone, with the rays all around it going on: a flake or a
/// drop.
inline bool is_speck(const RangeView& view, const Vec3f& position, float voxel_m) {
  constexpr int kReachColumns = 3, kLeastBeyond = 5;
  const Bearing at = RangeView::bearing_of(position);
  const int row = std::clamp(static_cast<int>(at.row), view.first_row(),
                             std::max(view.end_row() - 1, view.first_row()));
  int with_it = 0, beyond = 0;
  for (int step = -kReachColumns; view.size() > 0 && step <= kReachColumns; ++step) {
    const int column = RangeView::wrapped(static_cast<int>(at.column) + step),
              own = view.above(column, row);
    for (const int other :
         {view.below(column, row), own, own < 0 ? -1 : view.above(column, own + 1)}) {
      if (other < 0) continue;
      const float further_m = view.range_at(column, other) - at.range_m;
      with_it += static_cast<int>(std::abs(further_m) < voxel_m);
      beyond += static_cast<int>(further_m > voxel_m);
    }
  }
  return with_it <= 1 && beyond >= kLeastBeyond && view.size() >= detail::kUnthinnedRays;
}

/// Railings, glass and dark things return rays only from near by, so a pass from well beyond a
/// surfel's farthest hit means nothing. One that its own visit never saw through gets more room.
inline bool is_in_range_of_hits(const Surfel& surfel, float range_m, float voxel_m) {
  constexpr float kMargin = 1.3F, kSlackVoxels = 10, kOpaqueSlackVoxels = 60;
  const bool is_opaque = surfel.own.passes == 0 && surfel.form != Form::thin;
  return range_m < (kMargin * Surfel::kRangeStep * static_cast<float>(surfel.farthest) +
                    (is_opaque ? kOpaqueSlackVoxels : kSlackVoxels)) *
                       voxel_m;
}

/// A view, where it was taken. Positions are those of some `Lattice`.
struct PlacedView {
  const RangeView* view = nullptr;
  Posef sensor_from_local;
  Vec3f origin;

  PlacedView() = default;
  PlacedView(const RangeView& rays, const Posef& local_from_sensor)
      : view(&rays),
        sensor_from_local(local_from_sensor.inverse()),
        origin(local_from_sensor.translation) {}

  /// With `at_any_range`, a pass counts however far the sensor is.
  RayOutcome probe(const Surfel& surfel, const Vec3f& position, const Tolerance& tolerance,
                   bool at_any_range = false) const {
    const Vec3f ray = origin - position;
    const RayOutcome outcome = changedet::probe(
        *view, sensor_from_local * position, surfel.form,
        [&] { return sensor_from_local.rotate(surfel.axis.get()); }, tolerance);
    if (outcome == RayOutcome::none || outcome == RayOutcome::hit) return outcome;
    // Glass, mirrors and fences look different from behind.
    const bool comparable =
        (at_any_range || is_in_range_of_hits(surfel, norm(ray), tolerance.voxel_m)) &&
        (view->planar() || surfel.faces(ray));
    return comparable ? outcome : RayOutcome::none;
  }
};

}  // namespace changedet
