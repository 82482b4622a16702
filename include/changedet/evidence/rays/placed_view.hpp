// A scan's rays at their pose, and their outcomes on a list of surfels.
#pragma once

#include <algorithm>
#include <cstddef>

#include "changedet/evidence/rays/probe_batch.hpp"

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

struct DoNothing {
  template <class T>
  void operator()(const T&) const {}
};

struct PlacedView {
  const RangeView* view = nullptr;
  Posef sensor_from_local;
  Vec3f origin;

  PlacedView() = default;
  PlacedView(const RangeView& rays, const Posef& local_from_sensor)
      : view(&rays),
        sensor_from_local(local_from_sensor.inverse()),
        origin(local_from_sensor.translation) {}

  /// Calls `tell(i, outcome)`, in order, for each of a batch's surfels within `limit_m` whose
  /// outcome is not `none`. A surfel's shape is not read before `reached(i)` is called, which is
  /// when a ray gets that far.
  template <class Tell, class Reached = DoNothing>
  void probe(detail::ProbeBatch& batch, float limit_m, const Tell& tell,
             const Reached& reached = {}) const {
    if (view->size() == 0) return;
    batch.run({view, sensor_from_local, origin, limit_m}, reached,
              [&](std::size_t i, RayOutcome outcome) {
                if (outcome == RayOutcome::hit ||
                    is_comparable(batch.surfels()[i], batch.tolerance().voxel_m))
                  tell(i, outcome);
              });
  }

  /// The same for any number of surfels, at any range.
  template <class Tell>
  void probe(Span<const PlacedSurfel> surfels, const Tolerance& tolerance, const Tell& tell) const {
    constexpr std::size_t kBatch = detail::ProbeBatch::kMost;
    for (std::size_t begin = 0; begin < surfels.size(); begin += kBatch) {
      detail::ProbeBatch batch({&surfels[begin], std::min(kBatch, surfels.size() - begin)},
                               tolerance);
      probe(batch, 2 * view->reach_m(),
            [&](std::size_t i, RayOutcome outcome) { tell(begin + i, outcome); });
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
