// Joins each scan's pieces into changes that keep their id, and lets go of those that move on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <vector>

#include "changedet/objects/confidence.hpp"
#include "changedet/objects/grouping.hpp"
#include "changedet/objects/piece.hpp"

namespace changedet {

struct TrackedVoxel : ChangedVoxel {
  int support = 0;  ///< Each scan that shows it adds one, and each that denies it takes one.
};

struct Track {
  std::uint64_t id = 0;  ///< For the owner to give, once it reports the track.
  float confidence = 0;  ///< For the owner to keep up.
  ChangeKind kind = ChangeKind::appeared;
  VoxelGrid<TrackedVoxel> voxels;
  KeyBox box;
  int sightings = 0;
  std::uint64_t last_scan = 0, best_scan = 0;
  std::size_t best_size = 0;
  std::size_t refuted = 0;  ///< Voxels lost since the last sighting.

  /// Of today's scene, as against one that only the map has.
  bool present() const { return kind != ChangeKind::disappeared; }

  Cues cues() const {
    Cues cues = cues_of(voxels);
    cues.sightings = sightings;
    cues.refuted = static_cast<float>(refuted) / static_cast<float>(refuted + voxels.size());
    return cues;
  }

  void add(const VoxelKey& key, const ChangedVoxel& voxel, int support) {
    constexpr int kMaxSupport = 4;
    TrackedVoxel& kept = voxels.at(key);
    if (voxel.evidence >= kept.evidence) static_cast<ChangedVoxel&>(kept) = voxel;
    kept.support = std::min(kept.support + support, kMaxSupport);
    box.extend(key);
  }
};

class Tracker {
 public:
  /// Oldest first. A track stays at its address until it is merged or dropped.
  std::list<Track>& tracks() { return tracks_; }
  const std::list<Track>& tracks() const { return tracks_; }

  /// Adds a piece to the tracks that it touches, which become one, or starts a new track.
  void add(const Piece& piece, std::uint64_t scan) {
    KeyBox reached;
    for (const VoxelKey& key : piece.keys) reached.extend(key);
    reached = reached.grown(std::max(piece.reach.across, piece.reach.up));

    Track* home = nullptr;
    for (auto track = tracks_.begin(); track != tracks_.end();) {
      const bool same_side = track->present() == (piece.kind != ChangeKind::disappeared);
      if (!same_side || !track->box.overlaps(reached) || !touches(*track, piece)) {
        ++track;
      } else if (home == nullptr) {
        home = &*track++;
      } else {
        absorb(*home, *track);
        track = tracks_.erase(track);
      }
    }
    if (home == nullptr) {
      home = &tracks_.emplace_back();
      home->kind = piece.kind;
    }
    record(*home, piece, scan);
  }

  /// Weakens each voxel within `region` for which `denies(track, key, voxel)` holds.
  template <class Denies>
  void refute(const KeyBox& region, const Denies& denies) {
    std::list<Track> split_off;
    for (Track& track : tracks_) {
      if (!track.box.overlaps(region)) continue;
      std::size_t lost = 0;
      for (std::size_t i = 0; i < track.voxels.size(); ++i) {
        TrackedVoxel& voxel = track.voxels[i];
        if (denies(track, track.voxels.key(i), voxel) && --voxel.support == 0) ++lost;
      }
      track.refuted += lost;
      if (lost > 0) shed(track, split_off);
    }
    tracks_.splice(tracks_.end(), split_off);
    tracks_.remove_if([](const Track& track) { return track.voxels.empty(); });
  }

 private:
  /// Wide enough that a thing seen in patches is not torn apart.
  static constexpr Reach kSplitReach{6, 8};

  static bool touches(const Track& track, const Piece& piece) {
    bool found = false;
    for (std::size_t i = 0; i < piece.keys.size() && !found; ++i) {
      track.voxels.for_each_in(piece.reach.around(piece.keys[i]),
                               [&](const VoxelKey&, std::uint32_t) { found = true; });
    }
    return found;
  }

  static void absorb(Track& home, const Track& other) {
    for (std::size_t i = 0; i < other.voxels.size(); ++i) {
      home.add(other.voxels.key(i), other.voxels[i], other.voxels[i].support);
    }
    if (home.id == 0 || (other.id != 0 && other.id < home.id)) home.id = other.id;
    if (other.kind == ChangeKind::altered) home.kind = other.kind;
    home.sightings = std::max(home.sightings, other.sightings);
  }

  static void record(Track& track, const Piece& piece, std::uint64_t scan) {
    for (std::size_t i = 0; i < piece.keys.size(); ++i)
      track.add(piece.keys[i], piece.voxels[i], 1);
    if (piece.kind == ChangeKind::altered) track.kind = piece.kind;
    if (track.sightings == 0 || track.last_scan != scan) ++track.sightings;
    track.last_scan = scan;
    track.refuted = 0;
    if (piece.keys.size() > track.best_size) {
      track.best_size = piece.keys.size();
      track.best_scan = scan;
    }
  }

  /// Drops the voxels without support. If that parts the track, as when a walker leaves a crate
  /// that it brushed, the largest part keeps the id.
  static void shed(Track& track, std::list<Track>& split_off) {
    VoxelGrid<TrackedVoxel> left;
    for (std::size_t i = 0; i < track.voxels.size(); ++i) {
      if (track.voxels[i].support > 0) left.at(track.voxels.key(i)) = track.voxels[i];
    }
    auto parts = connected_groups(left, kSplitReach);
    std::stable_sort(parts.begin(), parts.end(),
                     [](const auto& a, const auto& b) { return a.size() > b.size(); });
    track.voxels.clear();
    track.box = {};
    const Track blank = track;
    for (const auto& part : parts) {
      Track& heir = &part == parts.data() ? track : split_off.emplace_back(blank);
      if (&heir != &track) heir.id = 0;
      for (const std::uint32_t i : part) heir.add(left.key(i), left[i], left[i].support);
    }
  }

  std::list<Track> tracks_;
};

}  // namespace changedet
