// One change, followed from scan to scan.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/changes/outline.hpp"
#include "changedet/evidence/visits.hpp"
#include "changedet/score/candidate.hpp"

namespace changedet {

/// A scan, and its time on a `FrameClock`.
struct Moment {
  Sighting sighting;
  double time_s = 0;
};

/// Where something has been.
class Path {
 public:
  void extend(const Box& box) {
    constexpr double kStepM = 0.4;
    constexpr std::size_t kMostPoints = 256;
    swept_.extend(box.min);
    swept_.extend(box.max);
    if (!points_.empty() && norm(box.centre() - points_.back()) < kStepM) return;
    if (points_.size() == kMostPoints) points_ = subsample(points_, kMostPoints / 2);
    points_.push_back(box.centre());
  }

  const Box& swept() const { return swept_; }
  const std::vector<Vec3d>& points() const { return points_; }

 private:
  Box swept_;
  std::vector<Vec3d> points_;
};

/// How long something has stood on one spot, in view.
class Dwell {
 public:
  void add_sighting(const ChangeVoxels& voxels, const Moment& now) {
    constexpr double kLongestBlinkS = 0.5;  // As between the scans of one of several lidars.
    if (2 * spot_.count_shared(voxels) <= spot_.size()) {
      spot_ = voxels;
      seconds_ = 0;
    } else if (now.sighting.frame == last_.sighting.frame + 1 ||
               now.time_s - last_.time_s <= kLongestBlinkS) {
      seconds_ += now.time_s - last_.time_s;
    }
    last_ = now;
  }

  double seconds() const { return seconds_; }

 private:
  ChangeVoxels spot_;
  Moment last_;
  double seconds_ = 0;
};

struct Track {
  Change change;
  Candidate latest;       ///< Includes its voxels in tiles that are not loaded.
  bool standing = false;  ///< It has begun and not ended. Otherwise it is followed as a passer.
  bool confirmed = false;
  std::uint32_t sightings = 0;
  std::size_t most_shown = 0;
  double seen_s = 0;                  ///< When a scan last showed it.
  std::optional<double> doubted_s{};  ///< Since when scans have given it no candidate.
  std::vector<TileKey> tiles{};       ///< Those that it has voxels in.
  Path path{};
  Dwell dwell{};

  /// Derives the box, the footprint and the tiles.
  void set_voxels(ChangeVoxels voxels, double voxel_size_m) {
    const bool is_same = voxels.present.has_keys_of(latest.voxels.present) &&
                         voxels.gone.has_keys_of(latest.voxels.gone);
    latest.voxels = std::move(voxels);
    change.kind = latest.voxels.kind;
    change.box = latest.voxels.box(voxel_size_m);
    if (is_same) return;
    const std::vector<VoxelKey> keys = latest.voxels.keys();
    change.footprint = outline_of(keys, voxel_size_m);
    tiles.clear();
    for (const VoxelKey& key : keys) {
      if (std::find(tiles.rbegin(), tiles.rend(), tile_of(key)) == tiles.rend())
        tiles.push_back(tile_of(key));
    }
  }

  std::size_t count_tiles_in(const TileSet& some) const {
    return std::count_if(tiles.begin(), tiles.end(),
                         [&](const TileKey& tile) { return some.count(tile) != 0; });
  }

  ChangeVoxels voxels_outside(const TileSet& some) const {
    if (count_tiles_in(some) == tiles.size()) return {};
    return latest.voxels.where(
        [&](const VoxelSet::Member& member) { return some.count(tile_of(member.key)) == 0; });
  }

  bool has_travelled() const {
    return path.points().size() > 2 && norm(path.swept().size()) > 2 * norm(change.box.size());
  }

  /// Whether to list it once it has left. A brief sighting is not listed, nor is a filled gap.
  bool makes_a_passer() const { return change.kind == ChangeKind::appeared && sightings > 2; }

  Passer passer() const {
    Passer passer{change, path.points()};
    passer.change.box = path.swept();
    passer.change.footprint.clear();
    return passer;
  }
};

}  // namespace changedet
