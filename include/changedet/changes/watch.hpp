// The open changes of an earlier patrol: whether this drive's rays find them gone, and which of
// this drive's changes are the same things.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "changedet/evidence/cloud_counts.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"
#include "changedet/score/candidate.hpp"

namespace changedet {

namespace detail {

/// The share of `voxels` that lie on `other`, or 0 if that is not most of them.
inline double share_on(const VoxelSet& voxels, const VoxelSet& other) {
  constexpr float kSameSurfaceVoxels = 1.25F;
  constexpr double kLeastShare = 0.7;
  const double share = static_cast<double>(voxels.count_near(other, kSameSurfaceVoxels)) /
                       static_cast<double>(std::max<std::size_t>(voxels.size(), 1));
  return share >= kLeastShare ? share : 0;
}

}  // namespace detail

/// How much of `now` was there `before`, from 0 to 1; 0 if it has another shape or spot. A patrol
/// may see less of a thing than the last did.
inline double likeness_of(const ChangeVoxels& now, const ChangeVoxels& before) {
  const bool is_gone = now.kind == ChangeKind::disappeared;
  if (is_gone != (before.kind == ChangeKind::disappeared)) return 0;
  return is_gone ? detail::share_on(now.gone, before.gone)
                 : detail::share_on(now.present, before.present);
}

class ChangeWatches {
 public:
  void add(std::uint64_t id, ChangeVoxels voxels) {
    Watch& watch = watches_[id];
    watch.present = spots_on(voxels.present);
    watch.gone = spots_on(voxels.gone);
    watch.voxels = std::move(voxels);
  }

  void count(const PlacedScan& scan) {
    for (auto& [id, watch] : watches_) {
      for (std::vector<Surfel>* spots : {&watch.present, &watch.gone}) {
        for (Surfel& spot : *spots) {
          if (norm(position_in(scan.lattice, spot)) <= scan.view->reach_m())
            spot.other.add(scan.outcome(spot));
        }
      }
    }
  }

  /// For the tiles of a merged cloud that have just been counted.
  void count(const TileSet& tiles, const CloudCounter& cloud) {
    for (auto& [id, watch] : watches_) {
      for (std::vector<Surfel>* spots : {&watch.present, &watch.gone}) {
        for (Surfel& spot : *spots) {
          if (tiles.count(tile_of(spot.key)) != 0) spot.other.add(cloud.outcome(spot));
        }
      }
    }
  }

  /// As `likeness_of`, unless rays have shown that the rest of the earlier thing is not there.
  double likeness(const ChangeVoxels& now, std::uint64_t id) const {
    const auto found = watches_.find(id);
    if (found == watches_.end()) return 0;
    const Watch& watch = found->second;
    const double likeness = likeness_of(now, watch.voxels);
    if (likeness == 0 || now.kind == ChangeKind::disappeared) return likeness;
    const Tally tally(watch.present);
    return tally.passed > tally.hit && likeness_of(watch.voxels, now) == 0 ? 0 : likeness;
  }

  /// Whether an earlier change has become part of another thing.
  bool is_part_of(std::uint64_t id, const ChangeVoxels& now) const {
    const auto found = watches_.find(id);
    if (found == watches_.end()) return false;
    const ChangeVoxels& before = found->second.voxels;
    return detail::share_on(before.present, now.present) > 0 ||
           detail::share_on(before.gone, now.gone) > 0;
  }

  /// What had appeared must be passed through, and what had gone must be hit. A thing that was only
  /// recoloured is hit either way, so it is enough that it was seen.
  bool is_as_mapped(std::uint64_t id) const {
    const auto found = watches_.find(id);
    if (found == watches_.end()) return false;
    const Watch& watch = found->second;
    const Tally present(watch.present), gone(watch.gone);
    if (watch.voxels.kind == ChangeKind::altered && watch.gone.empty())
      return present.shows(present.hit + present.passed, 0);
    return present.shows(present.passed, present.hit) || gone.shows(gone.hit, gone.passed);
  }

 private:
  struct Watch {
    ChangeVoxels voxels;
    std::vector<Surfel> present, gone;  // A sample of each, with this drive's counts.
  };

  /// Brackets are ignored, since a pipe can lie between two beams in every scan.
  struct Tally {
    std::size_t spots, hit = 0, passed = 0;

    explicit Tally(const std::vector<Surfel>& counted) : spots(counted.size()) {
      for (const Surfel& spot : counted) {
        hit += static_cast<std::size_t>(spot.other.solid());
        passed += static_cast<std::size_t>(spot.other.passes > 0 && !spot.other.solid());
      }
    }

    /// A third is enough, since an object's base touches the floor and its far side may be hidden.
    bool shows(std::size_t agreeing, std::size_t disagreeing) const {
      return 3 * agreeing > spots && agreeing > 2 * disagreeing;
    }
  };

  static std::vector<Surfel> spots_on(const VoxelSet& voxels) {
    constexpr std::size_t kMostSpots = 48;
    std::vector<Surfel> spots;
    for (std::size_t i = 0; i < voxels.size(); i += voxels.size() / kMostSpots + 1) {
      Surfel& spot = spots.emplace_back();
      spot.key = voxels[i].key;
      spot.voxel = voxels[i].voxel;
      spot.farthest = Surfel::kAnyRange;
    }
    return spots;
  }

  std::map<std::uint64_t, Watch> watches_;
};

}  // namespace changedet
