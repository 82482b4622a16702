// Pairs a scan's candidates with the tracks that they continue.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "changedet/changes/track.hpp"

namespace changedet {

/// First by shared voxels. The rest may have moved, and are paired by distance.
class Association {
 public:
  Association(const std::vector<Track*>& tracks, const std::vector<Candidate>& candidates,
              const Visits& visits, std::optional<double> time_s)
      : candidate_of_(tracks.size()), absorbed_by_(tracks.size()), track_of_(candidates.size()) {
    pair_by_voxels(tracks, candidates, visits.tiles);
    if (time_s) pair_by_distance(tracks, candidates, visits.voxel_size_m, *time_s);
  }

  std::optional<std::size_t> candidate_of(std::size_t track) const { return candidate_of_[track]; }
  std::optional<std::size_t> track_of(std::size_t candidate) const { return track_of_[candidate]; }

  /// For a track without a candidate: the track whose candidate has most of its voxels.
  std::optional<std::size_t> absorbing_track(std::size_t track) const {
    return absorbed_by_[track] ? track_of_[*absorbed_by_[track]] : std::nullopt;
  }

 private:
  using Pairs = std::vector<std::tuple<double, std::size_t, std::size_t>>;  // Cost first.

  /// A track's voxels in tiles that are not loaded count as shared. Otherwise a large change that
  /// the robot has nearly left behind would end as part of a person who stands at its near end.
  void pair_by_voxels(const std::vector<Track*>& tracks, const std::vector<Candidate>& candidates,
                      const TileSet& loaded) {
    Pairs pairs;
    for (std::size_t t = 0; t < tracks.size(); ++t) {
      if (!tracks[t]->standing) continue;
      const ChangeVoxels& own = tracks[t]->latest.voxels;
      const std::size_t unloaded = tracks[t]->voxels_outside(loaded).size();
      std::size_t most = 0;
      for (std::size_t c = 0; c < candidates.size(); ++c) {
        const std::size_t shared = own.count_shared(candidates[c].voxels);
        if (shared > 0) pairs.emplace_back(-static_cast<double>(shared + unloaded), t, c);
        if (shared > most) absorbed_by_[t] = c;
        most = std::max(most, shared);
      }
    }
    take_cheapest(pairs);
  }

  void pair_by_distance(const std::vector<Track*>& tracks, const std::vector<Candidate>& candidates,
                        double voxel_size_m, double time_s) {
    constexpr double kFastestMps = 10, kLeastReachM = 1, kMostReachM = 3;
    Pairs pairs;
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      const Candidate& candidate = candidates[c];
      if (track_of_[c] || candidate.voxels.kind != ChangeKind::appeared || candidate.shown == 0)
        continue;
      const Box box = candidate.voxels.box(voxel_size_m);
      for (std::size_t t = 0; t < tracks.size(); ++t) {
        const Change& change = tracks[t]->change;
        const double reach_m =
            std::clamp(kFastestMps * (time_s - tracks[t]->seen_s), kLeastReachM, kMostReachM);
        const double apart_m = norm(change.box.centre() - box.centre());
        if (change.kind == ChangeKind::appeared && apart_m < reach_m + norm(box.size()) / 2)
          pairs.emplace_back(apart_m + norm(change.box.size() - box.size()) / 2, t, c);
      }
    }
    take_cheapest(pairs);
  }

  void take_cheapest(Pairs& pairs) {
    std::sort(pairs.begin(), pairs.end());
    for (const auto& [cost, t, c] : pairs) {
      if (candidate_of_[t] || track_of_[c]) continue;
      candidate_of_[t] = c;
      track_of_[c] = t;
    }
  }

  std::vector<std::optional<std::size_t>> candidate_of_, absorbed_by_, track_of_;
};

}  // namespace changedet
