// A frame and where it lies on the map. A merged cloud is placed by one piece, and then bent to
// fit.
#pragma once

#include <optional>
#include <utility>

#include "changedet/align/localization.hpp"
#include "changedet/align/piecewise_fit.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {

/// What the localizer was given, and its answer. Of a merged cloud it is given a piece.
struct LocatedFrame {
  FilteredScan points{};
  Pose given{}, points_from_frame{};
  Localization found{};
  std::optional<TiledCloud> cloud{};  ///< All of a merged cloud, if it is `ok`.
};

/// Any one piece that is `ok` places a cloud, since the others may lie off the map.
template <class Localizer>
LocatedFrame locate_cloud(const Scan& scan, Localizer& localizer, LocalMap& map, float range_m,
                          const Parallel& parallel) {
  const CloudPieces pieces(scan.points, map.voxel_size_m());
  std::optional<LocatedFrame> refused;
  for (const Vec3f& anchor : pieces.anchors(scan.world_from_sensor, map.source(), range_m)) {
    auto [points, cloud_from_piece] = pieces.around_anchor(anchor, range_m);
    LocatedFrame located{std::move(points), scan.world_from_sensor * cloud_from_piece,
                         cloud_from_piece.inverse()};
    located.found = localizer.localize(located.points, located.given, map, parallel);
    Localization& found = located.found;
    if (found.status != FrameStatus::ok) {
      if (!refused) refused = std::move(located);
      continue;
    }
    const Pose map_from_cloud = found.alignment.map_from_sensor * located.points_from_frame;
    Deformation deformation(map_from_cloud);
    if (found.is_fitted) {
      const PiecewiseFit fit(pieces, anchor, map_from_cloud, map.source(), parallel);
      deformation = fit.deformation();
      found.noise_m = fit.noise_m().value_or(found.noise_m);
    }
    map.load_around(found.alignment.map_from_sensor.translation, parallel);
    located.cloud.emplace(scan.points, deformation, map.voxel_size_m());
    return located;
  }
  if (refused) return std::move(*refused);
  return {{}, {}, scan.world_from_sensor, Localization::refused(Refusal::few_points, {})};
}

}  // namespace changedet
