// Every stage's parameters, derived from the user's options and the map's voxel size.
#pragma once

#include <functional>

#include "changedet/align/localizer.hpp"
#include "changedet/lidar_options.hpp"
#include "changedet/novelty/alteration.hpp"
#include "changedet/objects/confidence.hpp"

namespace changedet {

struct LidarParams {
  float min_range_m, max_range_m;
  Method method;
  bool visibility;  ///< Without it, whatever the map lacks is new, and nothing has gone.
  bool tracking;    ///< Without it, each scan is judged alone.
  float min_confidence;
  Cues confidence_weights = kConfidenceWeights;
  AlignParams align;
  SegmentParams segment;
  NoveltyParams novelty;
  /// Nothing is reported where it holds. It may be empty.
  std::function<bool(const Vec3d&)> is_ignored;

  LidarParams(const LidarOptions& options, double voxel_size_m)
      : min_range_m(static_cast<float>(options.min_range_m)),
        max_range_m(static_cast<float>(options.max_range_m)),
        method(options.method),
        visibility(options.visibility && method == Method::full),
        tracking(options.tracking && method == Method::full),
        min_confidence(static_cast<float>(options.min_confidence)) {
    const auto voxel_m = static_cast<float>(voxel_size_m),
               vote_share = static_cast<float>(options.vote_share);
    align = {options.alignment && method == Method::full, options.pose_error_m,
             radians(options.pose_error_deg)};
    segment = {voxel_m, options.similarity, static_cast<std::size_t>(options.seed_candidates),
               static_cast<float>(options.smoothness), vote_share};
    // The option is stated for the default voxel, and follows it like every other length.
    const double scale = voxel_size_m / LidarOptions{}.voxel_size_m;
    novelty = {options.novelty, voxel_m,
               static_cast<float>(options.novelty_radius_m * std::min(scale, 1.0)),
               static_cast<float>(options.novelty_threshold), vote_share};
  }

  bool ignores(const Surfel& surfel, double voxel_size_m) const {
    return is_ignored && is_ignored(world_position(voxel_size_m, surfel.key, surfel.voxel));
  }
};

}  // namespace changedet
