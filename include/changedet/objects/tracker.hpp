// Joins each scan's pieces into changes that keep their id, and lets go of those that move on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <utility>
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

  /// Weakens each voxel within `region` for which `denies(track, key, voxel)` holds. The tracks
  /// are shared out by `for_each(count, body)`, which may call `body(i)` in parallel.
  template <class Denies, class ForEach>
  void refute(const KeyBox& region, const Denies& denies, const ForEach& for_each) {
    std::vector<Track*> near;
    for (Track& track : tracks_) {
      if (track.box.overlaps(region)) near.push_back(&track);
    }
    std::vector<std::list<Track>> split_off(near.size());
    for_each(near.size(), [&](std::size_t t) {
      Track& track = *near[t];
      const std::size_t before = track.refuted;
      for (std::size_t i = 0; i < track.voxels.size(); ++i) {
        TrackedVoxel& voxel = track.voxels[i];
        if (denies(track, track.voxels.key(i), voxel) && --voxel.support == 0) ++track.refuted;
      }
      if (track.refuted > before) shed(track, split_off[t]);
    });
    for (std::list<Track>& parts : split_off) tracks_.splice(tracks_.end(), parts);
    tracks_.remove_if([](const Track& track) { return track.voxels.empty(); });
  }

 private:
  /// A doubtful piece must lie right on the track, or stray twigs would chain onto a real change.
  static bool touches(const Track& track, const Piece& piece, bool doubtful) {
    const Reach reach = doubtful ? Reach{} : piece.reach;
    std::size_t touching = 0;
    for (const VoxelKey& key : piece.keys) {
      touching += static_cast<std::size_t>(track.voxels.any_in(reach.around(key)));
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
    // Whole blocks are linked, which is coarse enough that a thing seen in patches holds together.
    VoxelGrid<std::vector<std::uint32_t>> blocks;
    for (std::uint32_t i = 0; i < track.voxels.size(); ++i) {
      const VoxelKey& key = track.voxels.key(i);
      if (track.voxels[i].support > 0) blocks.at({key.x >> 2, key.y >> 2, key.z >> 2}).push_back(i);
    }
    auto parts = connected_groups(blocks, Reach{1, 2});
    std::stable_sort(parts.begin(), parts.end(),
                     [](const auto& a, const auto& b) { return a.size() > b.size(); });

    const VoxelGrid<TrackedVoxel> old = std::exchange(track.voxels, {});
    track.box = {};
    Track blank = track;
    blank.id = 0;
    for (const auto& part : parts) {
      Track& heir = &part == parts.data() ? track : split_off.emplace_back(blank);
      for (const std::uint32_t block : part) {
        for (const std::uint32_t i : blocks[block]) heir.add(old.key(i), old[i], old[i].support);
      }
    }
  }

  std::list<Track> tracks_;
};

}  // namespace changedet
