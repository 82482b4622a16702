// The steps of a probe, which finds the outcome of one scan's rays on one surfel. It uses the
// nearest ray in each quadrant around the surfel (Underwood et al., ICRA 2013), so it needs no beam
// model.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/evidence/rays/ray_search.hpp"
#include "changedet/evidence/rays/tolerance.hpp"

namespace changedet {
namespace detail {

/// A scan with fewer was thinned, so the gaps between its rays are not informative.
inline constexpr std::size_t kUnthinnedRays = 6000;

inline constexpr float kBracketVoxels = 3.5F;  ///< Rays farther off than this are ignored.

/// How a view's sensor sees a position.
struct Sightline {
  Bearing at;
  Vec3f sight;      ///< A unit vector.
  float level = 1;  ///< The cosine of its elevation.

  [[gnu::always_inline]] static Sightline to(const Vec3f& position) {
    constexpr float kLeastLevel = 0.1F;
    const Bearing at = RangeView::bearing_of(position);
    const Vec3f sight = position * (1 / (at.range_m + 1e-20F));
    return {{at.column, at.row, at.range_m},
            {sight.x, sight.y, sight.z},
            std::sqrt(larger(1 - square(sight.z), square(kLeastLevel)))};
  }
};

/// The angular extent around a sightline within which rays are considered.
struct AngularWindow {
  float radius_rad = 0;
  int columns = 0, rows = 0;
};

/// Between the rays of a thinned scan there may have been others, so only one that meets the surfel
/// counts. A whole scan has a ray every few columns, if it has any.
class WindowSize {
 public:
  WindowSize(const RangeView& view, float voxel_m)
      : radius_m_((view.size() < kUnthinnedRays ? Tolerance::kBallVoxels : kBracketVoxels) *
                  voxel_m),
        most_columns_(view.size() < kUnthinnedRays ? RaySearch::kMostColumns : kWholeScanColumns) {}

  AngularWindow around(const Sightline& line) const {
    const float radius_rad = radius_m_ / larger(line.at.range_m, radius_m_ / kBracketVoxels);
    // To the centres of the columns, and to the far edges of the rows.
    const float columns = radius_rad / (RangeView::kColumnRad * line.level) + 0.5F,
                rows = radius_rad * line.level * (1 / RangeView::kRowRad) + 1;
    return {radius_rad, static_cast<int>(smaller(columns, most_columns_ + 0.5F)),
            static_cast<int>(smaller(rows, RangeView::kReachRows + 0.5F))};
  }

 private:
  static constexpr int kWholeScanColumns = 3;
  float radius_m_, most_columns_;
};

/// A surfel in the frame of its sightline.
struct Target {
  float range_m;
  bool is_flat;
  Vec3f normal;  ///< Along the sightline, across it and up. It points at the sensor.

  /// `axis` is in the sensor's frame.
  static Vec3f normal_of(const Sightline& line, const Vec3f& axis) {
    const Vec3f& sight = line.sight;
    const float along = dot(axis, sight);
    return Vec3f{along * line.level, axis.y * sight.x - axis.x * sight.y,
                 axis.z - along * sight.z} *
           (std::copysign(1.0F, -along) / line.level);
  }
};

/// A ray's endpoint, relative to a surfel.
struct RayEnd {
  Vec3f offset;  ///< In the axes of the target's normal.
  bool touches, is_hit, is_beyond;

  [[gnu::always_inline]] static RayEnd of(const NearRay& ray, float length_m, const Target& target,
                                          const Tolerance& tolerance) {
    const Vec3f offset{length_m - target.range_m, ray.across_rad * length_m, ray.up_rad * length_m};
    const float depth_m = tolerance.depth_m(target.range_m);
    const bool is_flat = target.is_flat;
    // A grazing ray comes near a plane and ends far beyond, though it never goes through.
    const bool is_beyond = any_true(all_true(is_flat, -dot(target.normal, offset) > depth_m),
                                    all_true(!is_flat, offset.x > 2 * depth_m));
    const bool touches = tolerance.touches(is_flat, target.normal, offset, target.range_m);
    return {
        offset, touches,
        tolerance.touches(is_flat, target.normal, offset, tolerance.sure_range_m(target.range_m)),
        all_true(is_beyond, !touches)};
  }
};

/// Whether a ray that ends beyond a surfel went through it.
inline bool meets(const NearRay& ray, const Target& target, const Tolerance& tolerance) {
  constexpr float kDiscVoxels = 0.55F;  // A disc of about one voxel face's area.
  const bool is_flat = target.is_flat;
  const float crossing_m =
      target.normal.x * target.range_m / dot(target.normal, Vec3f{1, ray.across_rad, ray.up_rad});
  return any_true(all_true(!is_flat, ray.squared_miss_rad * square(target.range_m) <
                                         square(tolerance.radius_m())),
                  all_true(is_flat, square(crossing_m - target.range_m) +
                                            ray.squared_miss_rad * square(crossing_m) <
                                        square(kDiscVoxels * tolerance.voxel_m)));
}

/// Whether the surfel may lie on a surface that runs from one ray's end to another's, as the ground
/// does between two rings.
inline bool lies_between(const Vec3f& near_end, const Vec3f& far_end, float depth_m) {
  const Vec3f crossing = near_end + (far_end - near_end) * (near_end.x / (near_end.x - far_end.x));
  return all_true(near_end.x <= 0, std::abs(crossing.z) < depth_m);
}

/// What a ray says of a surfel, as bits.
enum RayFinding : int {
  kFound = 1,
  kTouches = 2,
  kHits = 4,
  kEndsBeyond = 8,
  kEncloses = 16,  ///< It ends beyond, and is near enough for a bracket.
  kMeets = 32,     ///< It ends beyond, and went through.
  kGrazes = 64,    ///< The surfel lies between its end and the nearest ray's.
};

inline int findings_of(const NearRay& ray, const RayEnd& end, const Target& target,
                       const Tolerance& tolerance) {
  const float bracket_rad = kBracketVoxels * tolerance.voxel_m / target.range_m;
  return kFound + kTouches * end.touches + kHits * end.is_hit + kEndsBeyond * end.is_beyond +
         kEncloses * all_true(end.is_beyond, ray.squared_miss_rad < square(bracket_rad)) +
         kMeets * all_true(end.is_beyond, meets(ray, target, tolerance));
}

/// The outcome for a surfel whose nearest ray ends beyond it, by the findings of that ray and of
/// the four `around`. The former `is_central` if it comes within the surfel's radius.
inline RayOutcome judge_pass(Form form, int nearest, bool is_central,
                             const std::array<int, 4>& around) {
  int of_any = nearest, of_all = ~0, of_all_found = ~0;
  for (const int findings : around) {
    if ((findings & kTouches) != 0)
      return (findings & kHits) != 0 ? RayOutcome::hit : RayOutcome::none;
    of_any |= findings;
    of_all &= findings;
    of_all_found &= findings | ((findings & kFound) - 1);
  }
  // Without a shape, only the rays around it can tell a pass from a graze.
  const bool has_shape = any_true(form == Form::flat, form == Form::scattered);
  const bool is_no_graze = has_shape ? (of_any & kGrazes) == 0 : (of_all_found & kEndsBeyond) != 0;
  const bool is_enclosed = (of_all & kEncloses) != 0;
  if (any_true(all_true((of_any & kMeets) != 0, is_no_graze), all_true(is_enclosed, is_central)))
    return RayOutcome::pass;
  return is_enclosed ? RayOutcome::bracket : RayOutcome::none;
}

}  // namespace detail

/// Whether a return of `view` is isolated, with all the surrounding rays ending further away, as
/// for a snowflake or a raindrop.
inline bool is_speck(const RangeView& view, const Vec3f& position, float voxel_m) {
  constexpr int kReachColumns = 3, kLeastBeyond = 5;
  if (view.size() < detail::kUnthinnedRays) return false;
  const Bearing at = RangeView::bearing_of(position);
  const int row = std::clamp(static_cast<int>(at.row), view.first_row(), view.end_row() - 1);
  int with_it = 0, beyond = 0;
  for (int tried = 0; tried <= 2 * kReachColumns && with_it <= 1; ++tried) {
    const int step = tried % 2 == 0 ? tried / 2 : -(tried + 1) / 2;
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
  return with_it <= 1 && beyond >= kLeastBeyond;
}

}  // namespace changedet
