// The counts of both visits near the robot, as the later stages read them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "changedet/core/results.hpp"
#include "changedet/evidence/missing_hits.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// It is valid until the next scan is counted.
struct Visits {
  const SurfelGrid& map;
  const SurfelGrid& drive;
  const TileSet& tiles;  ///< Those whose counts are loaded.
  double voxel_size_m;
  std::uint32_t scan;            ///< The number of the latest.
  std::optional<Pose> sensor{};  ///< Where that was taken, unless it is a merged cloud.
  /// Nothing is reported where it holds. It may be empty.
  const std::function<bool(const Vec3d&)>* is_ignored = nullptr;
  Vec3i cloud_up{0, 0, 1};  ///< If the latest is a merged cloud.

  /// The visit that has the surfels of a change of this kind, and the one that lacks them.
  const SurfelGrid& own(ChangeKind kind) const {
    return kind == ChangeKind::disappeared ? map : drive;
  }
  const SurfelGrid& other(ChangeKind kind) const {
    return kind == ChangeKind::disappeared ? drive : map;
  }

  /// For a surfel of `own(kind)`.
  Evidence weigh(ChangeKind kind, const Surfel& surfel) const {
    return kind == ChangeKind::disappeared ? weigh_mapped(surfel) : weigh_driven(surfel, scan);
  }
  bool is_evidence(ChangeKind kind, const Surfel& surfel) const {
    return weigh(kind, surfel).verdict == Verdict::evidence;
  }

  bool ignores(const Surfel& surfel) const {
    return is_ignored != nullptr && *is_ignored &&
           (*is_ignored)(world_position(voxel_size_m, surfel.key, surfel.voxel));
  }
};

}  // namespace changedet
