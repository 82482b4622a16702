// Joins each scan's pieces into changes that keep their id, and lets go of those that move on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <vector>

#include "changedet/objects/track.hpp"

namespace changedet {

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

    const Cues cues = cues_of(piece.voxels);
    Track* home = nullptr;
    for (auto track = tracks_.begin(); track != tracks_.end();) {
      const bool same_side = track->present() == (piece.kind != ChangeKind::disappeared);
      if (!same_side || !track->box.overlaps(reached) ||
          !touches(*track, piece, is_doubtful(cues) || is_doubtful(track->cues))) {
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
      home->cues = cues;
    }
    record(*home, piece, scan);
  }

  /// Brings the tracks' cues up to date.
  void summarise() {
    for (Track& track : tracks_) {
      if (track.stale) track.summarise();
    }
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

  /// A doubtful piece must lie right on the track, or stray twigs would chain onto a real change.
  static bool touches(const Track& track, const Piece& piece, bool doubtful) {
    const Reach reach = doubtful ? Reach{} : piece.reach;
    std::size_t touching = 0;
    for (const VoxelKey& key : piece.keys) {
      bool found = false;
      track.voxels.for_each_in(reach.around(key),
                               [&](const VoxelKey&, std::uint32_t) { found = true; });
      touching += static_cast<std::size_t>(found);
      if (touching > (doubtful ? piece.keys.size() / 3 : 0)) return true;
    }
    return false;
  }

  static bool is_doubtful(const Cues& cues) { return cues.evidence < 0.45F || cues.kinship > 0.5F; }

  static void absorb(Track& home, const Track& other) {
    for (std::size_t i = 0; i < other.voxels.size(); ++i) {
      home.add(other.voxels.key(i), other.voxels[i], other.voxels[i].support);
    }
    if (home.id == 0 || (other.id != 0 && other.id < home.id)) home.id = other.id;
    if (other.kind == ChangeKind::altered) home.kind = other.kind;
  }

  static void record(Track& track, const Piece& piece, std::uint64_t scan) {
    for (std::size_t i = 0; i < piece.keys.size(); ++i)
      track.add(piece.keys[i], piece.voxels[i], 1);
    if (piece.kind == ChangeKind::altered) track.kind = piece.kind;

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
