// Follows candidates from scan to scan under one id: as changes while they stand, and as passers
// once they have come and gone. A change ends only for what a scan showed of its own voxels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "changedet/changes/association.hpp"
#include "changedet/changes/parting.hpp"

namespace changedet {

struct TrackParams {
  float min_confidence = 0.3F;  ///< To begin a change. Any candidate continues one.
  double confirm_after_s = 1;
  bool keep_all = false;  ///< A change stands for good once it is found, and only grows.
};

/// The state of a track's voxels by their counts, for when it has no candidate.
struct Recount {
  std::size_t voxels = 0;
  std::size_t shown = 0;         ///< By the latest scan.
  std::size_t upheld = 0;        ///< The counts still support the change.
  std::size_t contradicted = 0;  ///< The latest rays found them as the map has them.

  /// Voxels in tiles that are not loaded are left out.
  Recount(const ChangeVoxels& change, const Visits& visits) {
    for (const VoxelSet::Member& member : change.present) {
      if (visits.tiles.count(tile_of(member.key)) == 0) continue;
      const Surfel* surfel = visits.drive.find(member.key);
      add(surfel, visits, surfel != nullptr && is_occupied(*surfel, visits.scan),
          surfel == nullptr || surfel->own.passes_since_hit > 1);
    }
    for (const VoxelSet::Member& member : change.gone) {
      const Surfel* surfel = visits.map.find(member.key);
      if (surfel == nullptr || visits.tiles.count(tile_of(member.key)) == 0) continue;
      const bool is_back = weigh_mapped(*surfel).verdict == Verdict::shared;
      add(surfel, visits, !is_back, is_back);
    }
  }

 private:
  void add(const Surfel* surfel, const Visits& visits, bool is_upheld, bool is_contradicted) {
    ++voxels;
    shown += static_cast<std::size_t>(surfel != nullptr && surfel->last_scan == visits.scan);
    upheld += static_cast<std::size_t>(is_upheld);
    contradicted += static_cast<std::size_t>(is_contradicted);
  }
};

class ChangeTracker {
 public:
  /// Gives the id of a track that begins.
  using IdSource = std::function<std::uint64_t(const Track&)>;

  /// Without `ids`, they count from 1.
  explicit ChangeTracker(const TrackParams& params, IdSource ids = {})
      : params_(params), ids_(std::move(ids)) {}

  /// Takes all the candidates near the robot after one scan. Returns what that began, confirmed
  /// and ended.
  std::vector<Event> update(std::vector<Candidate> candidates, const Visits& visits,
                            const Moment& now) {
    std::vector<Track*> near;
    for (Track& track : tracks_) {
      track.latest.shown = 0;
      if (track.count_tiles_in(visits.tiles) > 0) near.push_back(&track);
    }
    const Association pairs(near, candidates, visits,
                            params_.keep_all ? std::nullopt : std::optional(now.time_s));
    for (std::size_t t = 0; t < near.size(); ++t) {
      if (const auto c = pairs.candidate_of(t))
        candidates[*c].voxels.insert(left_out_of(*near[t], candidates[*c], candidates, visits));
    }
    for (std::size_t t = 0; t < near.size(); ++t) {
      if (pairs.candidate_of(t) || !near[t]->standing) continue;
      if (const auto into = pairs.absorbing_track(t)) {
        if (const auto whole = pairs.candidate_of(*into))
          merge_or_part(*near[t], *near[*into], candidates[*whole], visits, now);
      } else if (!params_.keep_all) {
        review(*near[t], visits, now);
      }
    }
    std::vector<Track> begun;
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      const auto t = pairs.track_of(c);
      if (t && has_walked_off(*near[*t], candidates[c], visits)) {
        end(*near[*t], EndReason::left);
      } else if (t && is_fading(*near[*t], candidates[c], visits)) {
        review(*near[*t], visits, now);
      } else if (t || may_begin(candidates[c])) {
        renew(t ? *near[*t] : begun.emplace_back(), std::move(candidates[c]), visits, now);
      }
    }
    std::move(begun.begin(), begun.end(), std::back_inserter(tracks_));
    retire(now);
    return std::exchange(events_, {});
  }

  /// Drops all that was first seen in `frame` or later, and returns the events of that.
  std::vector<Event> withdraw_since(std::uint64_t frame) {
    const auto is_since = [&](const Track& track) {
      return track.change.first_seen.frame >= frame;
    };
    for (Track& track : tracks_) {
      if (track.standing && is_since(track)) end(track, EndReason::withdrawn);
    }
    tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), is_since), tracks_.end());
    return std::exchange(events_, {});
  }

  /// Calls `visit(track)` for each change that stands.
  template <class Visit>
  void for_each_standing(const Visit& visit) const {
    for (const Track& track : tracks_) {
      if (track.standing) visit(track);
    }
  }

  /// The voxels that changes have in some tiles.
  std::vector<VoxelKey> voxels_in(const TileSet& tiles) const {
    std::vector<VoxelKey> keys;
    for_each_standing([&](const Track& track) {
      if (track.count_tiles_in(tiles) == 0) return;
      for (const VoxelKey& key : track.latest.voxels.keys()) {
        if (tiles.count(tile_of(key)) != 0) keys.push_back(key);
      }
    });
    return keys;
  }

  std::vector<Passer> passers() const {
    std::vector<Passer> all = passers_;
    for (const Track& track : tracks_) {
      if (!track.standing && track.makes_a_passer()) all.push_back(track.passer());
    }
    return all;
  }

  std::vector<Passer> drain_passers() { return std::exchange(passers_, {}); }

 private:
  /// The track's voxels that no candidate can update.
  ChangeVoxels kept_voxels(const Track& track, const Visits& visits) const {
    return params_.keep_all ? track.latest.voxels : track.voxels_outside(visits.tiles);
  }

  /// The lesser part of a stationary change that is still evidence, and that no sure candidate has:
  /// a side that was glimpsed once, and is too unsure by itself.
  ChangeVoxels left_out_of(const Track& track, const Candidate& own,
                           const std::vector<Candidate>& candidates, const Visits& visits) const {
    if (!track.standing || track.dwell.seconds() == 0 || track.has_travelled() ||
        own.voxels.kind != track.change.kind || own.voxels.count_shared(track.latest.voxels) == 0)
      return {};
    const auto unclaimed = [&](VoxelSet ChangeVoxels::*side, ChangeKind kind) {
      VoxelSet rest = track.latest.voxels.*side;
      for (const Candidate& candidate : candidates) {
        if (candidate.confidence >= params_.min_confidence) rest.erase(candidate.voxels.*side);
      }
      return rest.where([&](const VoxelSet::Member& member) {
        const Surfel* surfel = visits.own(kind).find(member.key);
        return surfel != nullptr && visits.is_evidence(kind, *surfel);
      });
    };
    ChangeVoxels rest{track.change.kind, unclaimed(&ChangeVoxels::present, ChangeKind::appeared),
                      unclaimed(&ChangeVoxels::gone, ChangeKind::disappeared)};
    return 3 * rest.size() < track.latest.voxels.size() ? rest : ChangeVoxels{};
  }

  /// At the edge, a candidate may lack part of itself or of its context, so it must not lower the
  /// track's confidence.
  static bool is_at_edge(const Track& track, const Visits& visits) {
    return std::any_of(track.tiles.begin(), track.tiles.end(), [&](const TileKey& tile) {
      bool is_surrounded = true;
      for_each_key({tile - TileKey{1, 1, 0}, tile + TileKey{1, 1, 0}},
                   [&](const TileKey& near) { is_surrounded &= visits.tiles.count(near) != 0; });
      return !is_surrounded;
    });
  }

  /// For a track whose voxels are in the candidate of another.
  void merge_or_part(Track& track, const Track& other, Candidate& whole, const Visits& visits,
                     const Moment& now) {
    const VoxelSet &own = track.latest.voxels.present, &theirs = other.latest.voxels.present;
    const VoxelSet share = params_.keep_all || own.empty() || theirs.empty()
                               ? VoxelSet{}
                               : Parting(own, whole.voxels.present, visits).share_beside(theirs);
    if (4 * share.size() <= track.latest.voxels.size()) {
      whole.voxels.insert(kept_voxels(track, visits));
      return end(track, EndReason::merged);
    }
    Candidate part{{ChangeKind::appeared, share}, track.change.confidence};
    for (const Surfel* surfel : share.surfels_in(visits.drive))
      part.shown += static_cast<std::size_t>(surfel->last_scan == visits.scan);
    whole.voxels.present.erase(share);
    renew(track, std::move(part), visits, now);
  }

  bool may_begin(const Candidate& candidate) const {
    return candidate.confidence >= params_.min_confidence && !candidate.is_missed();
  }

  /// Rays have gone through most of what one scan showed of it. From afar, the same few voxels lie
  /// between the beams in every scan, so those are never passed through.
  bool has_walked_off(const Track& track, const Candidate& candidate, const Visits& visits) const {
    return track.standing && !track.confirmed && !params_.keep_all && candidate.is_missed() &&
           track.count_tiles_in(visits.tiles) == track.tiles.size() &&
           2 * Recount(candidate.voxels, visits).upheld < track.most_shown;
  }

  /// An unsure candidate keeps a change going only if it is in view, or has been confirmed.
  bool is_fading(const Track& track, const Candidate& candidate, const Visits& visits) const {
    return track.standing && !track.confirmed && !params_.keep_all && candidate.shown == 0 &&
           candidate.confidence < params_.min_confidence && !is_at_edge(track, visits);
  }

  void renew(Track& track, Candidate candidate, const Visits& visits, const Moment& now) {
    // Hysteresis: an escort who strays a little is still an escort.
    const bool is_escort = (track.standing ? 2 : 5) * candidate.carried > candidate.voxels.size();
    const bool begins = !track.standing && !is_escort && may_begin(candidate);
    const bool is_new = track.change.id == 0;
    const ChangeVoxels kept = track.standing ? kept_voxels(track, visits) : ChangeVoxels{};
    if (track.standing && (kept.size() > 0 || (candidate.shown == 0 && is_at_edge(track, visits))))
      candidate.confidence = std::max(candidate.confidence, track.change.confidence);
    candidate.voxels.insert(kept);
    track.set_voxels(std::move(candidate.voxels), visits.voxel_size_m);
    candidate.voxels = std::move(track.latest.voxels);
    track.latest = std::move(candidate);
    track.change.confidence = track.latest.confidence;
    track.doubted_s.reset();
    if (is_new) track.change.first_seen = now.sighting;
    if (is_new || track.latest.shown > 0) add_sighting(track, now);
    if (is_new || begins) track.change.id = ids_ ? ids_(track) : ++last_id_;
    if (begins) begin(track);
    if (track.standing && is_escort) end(track, EndReason::left);
    constexpr double kRoundingS = 1e-6;
    if (track.standing && track.dwell.seconds() + kRoundingS >= params_.confirm_after_s &&
        track.change.confidence >= params_.min_confidence && !std::exchange(track.confirmed, true))
      events_.push_back({EventKind::confirmed, track.change});
  }

  static void add_sighting(Track& track, const Moment& now) {
    if (track.sightings++ == 0 || track.latest.shown > track.most_shown)
      track.change.frame = now.sighting.frame;
    track.most_shown = std::max(track.most_shown, track.latest.shown);
    track.change.last_seen = now.sighting;
    track.seen_s = now.time_s;
    track.path.extend(track.change.box);
    track.dwell.add_sighting(track.latest.voxels, now);
  }

  /// For a change without a candidate.
  void review(Track& track, const Visits& visits, const Moment& now) {
    constexpr double kMostDoubtS = 0.25;  // A walker may pass behind a post.
    const Recount recount(track.latest.voxels, visits);
    const bool is_contradicted = 2 * recount.contradicted > recount.voxels;
    if (ChangeVoxels elsewhere = track.voxels_outside(visits.tiles); elsewhere.size() > 0) {
      if (is_contradicted) track.set_voxels(std::move(elsewhere), visits.voxel_size_m);
      return;
    }
    if (!track.doubted_s && recount.shown == 0 && 2 * recount.upheld >= recount.voxels &&
        is_at_edge(track, visits))
      return;
    track.doubted_s = track.doubted_s.value_or(now.time_s);
    if (!is_contradicted && now.time_s - *track.doubted_s < kMostDoubtS) return;
    const bool was_real = track.confirmed || track.change.kind == ChangeKind::appeared;
    end(track, track.has_travelled() || (is_contradicted && was_real) ? EndReason::left
                                                                      : EndReason::withdrawn);
  }

  void begin(Track& track) {
    track.standing = true;
    track.confirmed = false;
    events_.push_back({EventKind::began, track.change});
  }

  /// A withdrawn or merged change is not a passer, unless it was seen to walk.
  void end(Track& track, EndReason reason) {
    track.standing = false;
    events_.push_back({EventKind::ended, track.change, reason});
    if (reason != EndReason::left && !track.has_travelled()) track.sightings = 0;
  }

  /// A passer who is hidden for a moment is picked up again.
  void retire(const Moment& now) {
    constexpr double kLongestHiddenS = 1;
    const auto is_over = [&](const Track& track) {
      return !track.standing &&
             (track.sightings == 0 || now.time_s - track.seen_s > kLongestHiddenS);
    };
    for (const Track& track : tracks_) {
      if (is_over(track) && track.makes_a_passer()) passers_.push_back(track.passer());
    }
    tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), is_over), tracks_.end());
  }

  TrackParams params_;
  IdSource ids_;
  std::uint64_t last_id_ = 0;
  std::vector<Track> tracks_;
  std::vector<Passer> passers_;
  std::vector<Event> events_;  // Of the current scan.
};

}  // namespace changedet
