// Every stage's parameters, derived from the user's options and the map's voxel size.
#pragma once

#include <algorithm>

#include "changedet/align/localization.hpp"
#include "changedet/changes/tracker.hpp"
#include "changedet/evidence/drive_counts.hpp"
#include "changedet/lidar_options.hpp"
#include "changedet/score/fitted_scorer.hpp"

namespace changedet {

struct LidarParams {
  float min_range_m, max_range_m;
  bool maps_by_fits;  ///< Otherwise the mapper takes the poses as given.
  AlignParams align;
  CountParams count;
  SegmentParams segment;
  ScoreParams score;
  TrackParams track;

  LidarParams(const LidarOptions& options, double voxel_size_m)
      : min_range_m(static_cast<float>(options.min_range_m)),
        max_range_m(static_cast<float>(options.max_range_m)),
        maps_by_fits(options.alignment) {
    if (options.poses_in_map_frame) align.search = SearchScope::never;
    align.pose_error_m = options.pose_error_m;
    align.pose_error_rad = radians(options.pose_error_deg);

    count.max_range_m = max_range_m;
    count.body_radius_m = static_cast<float>(options.body_radius_m);
    count.visibility = options.visibility;
    count.accumulate = options.tracking;

    segment.similarity = options.similarity;
    segment.seed_candidates = static_cast<std::size_t>(options.seed_candidates);
    segment.smoothness = static_cast<float>(options.smoothness);
    segment.novelty = score.novelty = novelty_params(options, voxel_size_m);

    track.min_confidence = static_cast<float>(options.min_confidence);
    track.keep_all = !options.tracking;
    // Hysteresis: a change continues down to a third of the odds at which it begins.
    score.least_confidence = track.min_confidence / (3 - 2 * track.min_confidence);
  }

 private:
  static NoveltyParams novelty_params(const LidarOptions& options, double voxel_size_m) {
    // The radius is stated for the default voxel, and shrinks with a smaller one.
    const double scale = std::min(voxel_size_m / LidarOptions{}.voxel_size_m, 1.0);
    NoveltyParams novelty;
    novelty.enabled = options.novelty;
    novelty.voxel_m = static_cast<float>(voxel_size_m);
    novelty.radius_m = static_cast<float>(options.novelty_radius_m * scale);
    novelty.threshold = static_cast<float>(options.novelty_threshold);
    novelty.vote_share = static_cast<float>(options.vote_share);
    return novelty;
  }
};

}  // namespace changedet
