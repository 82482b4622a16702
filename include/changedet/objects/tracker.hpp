// Follows findings from scan to scan under one id: as changes while they stand, and as passers once
// they have come and gone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

#include "changedet/objects/finding.hpp"

namespace changedet {

struct Track {
  Change change;
  Finding finding;       ///< The latest.
  bool standing = true;  ///< The counts still show it.
  bool confirmed = false;
  bool has_left = false;  ///< It stopped standing because rays now pass where it was.
  std::uint32_t sightings = 0;
  std::uint64_t idle = 0;  ///< Scans since it stood.
  std::size_t most_shown = 0;
  Box swept;
  std::vector<Vec3d> path;
};

/// What the tracker asks of the counts.
struct TrackerQueries {
  /// Whether the robot is near enough for the counts in a box to be at hand.
  std::function<bool(const Box&)> is_active;
  /// Whether the latest rays pass where a finding was.
  std::function<bool(const Finding&)> has_left;
};

class ChangeTracker {
 public:
  using IdSource = std::function<std::uint64_t(const Change&)>;

  /// Without `ids`, they count from 1.
  /// With `keep_all`, a change stands for good once it is found, and only grows.
  ChangeTracker(double voxel_size_m, IdSource ids, bool keep_all = false)
      : voxel_size_m_(voxel_size_m), ids_(std::move(ids)), keep_all_(keep_all) {}

  /// Takes all that the counts show near the robot after one scan. Returns what that began,
  /// confirmed and ended.
  std::vector<Event> update(std::vector<Finding> findings, const Sighting& now,
                            const TrackerQueries& queries) {
    wake_near(queries);
    findings.erase(std::remove_if(findings.begin(), findings.end(),
                                  [&](const Finding& finding) {
                                    return !queries.is_active(finding.box) ||
                                           is_part_of_distant(finding);
                                  }),
                   findings.end());
    const std::vector<int> finding_of = associate(findings);
    std::vector<Event> events;
    std::vector<bool> taken(findings.size());
    for (std::size_t t = 0; t < finding_of.size(); ++t) {
      if (finding_of[t] < 0) {
        lapse(near_[t], queries);
        continue;
      }
      taken[finding_of[t]] = true;
      renew(near_[t], std::move(findings[finding_of[t]]), now, events);
    }
    for (std::size_t f = 0; f < findings.size(); ++f) {
      if (!taken[f]) renew(near_.emplace_back(), std::move(findings[f]), now, events);
    }
    finalize(events);
    return events;
  }

  /// Those that the latest scan may have shown. Some no longer stand.
  const std::vector<Track>& near() const { return near_; }
  /// Those that stand where the robot has left.
  const std::vector<Track>& distant() const { return distant_; }

  /// Calls `visit(track)` for each change that stands.
  template <class Visit>
  void for_each_standing(const Visit& visit) const {
    for (const std::vector<Track>* tracks : {&distant_, &near_}) {
      for (const Track& track : *tracks) {
        if (track.standing) visit(track);
      }
    }
  }

  std::vector<Passer> passers() const {
    std::vector<Passer> all = passers_;
    for (const Track& track : near_) {
      if (!track.standing && is_passer(track)) all.push_back(passer_of(track));
    }
    return all;
  }

  std::vector<Passer> drain_passers() { return std::exchange(passers_, {}); }

 private:
  static constexpr std::uint64_t kGraceScans = 10;  // A walker may be hidden for this long.
  static constexpr std::uint32_t kSightingsToConfirm = 3;
  static constexpr std::size_t kMostPathPoints = 256;

  void wake_near(const TrackerQueries& queries) {
    const auto move_if = [](std::vector<Track>& from, std::vector<Track>& to, const auto& moves) {
      const auto first = std::find_if(from.begin(), from.end(), moves);
      const auto kept = std::stable_partition(first, from.end(),
                                              [&](const Track& track) { return !moves(track); });
      std::move(kept, from.end(), std::back_inserter(to));
      from.erase(kept, from.end());
    };
    move_if(distant_, near_,
            [&](const Track& track) { return queries.is_active(track.change.box); });
    move_if(near_, distant_, [&](const Track& track) {
      return track.standing && !queries.is_active(track.change.box);
    });
  }

  static bool may_be_same(ChangeKind a, ChangeKind b) {
    return a == b || a == ChangeKind::altered || b == ChangeKind::altered;
  }

  bool is_part_of_distant(const Finding& finding) const {
    return std::any_of(distant_.begin(), distant_.end(), [&](const Track& track) {
      return may_be_same(track.change.kind, finding.kind) && track.change.box.overlaps(finding.box);
    });
  }

  /// The lower the better; negative if they cannot be the same. What has appeared may be walking.
  double cost_of(const Track& track, const Finding& finding) const {
    constexpr double kStrideVoxels = 5, kLongestStrides = 3;
    if (!may_be_same(track.change.kind, finding.kind)) return -1;
    const Box& box = track.change.box;
    const double apart_m =
        norm(box.centre() - finding.box.centre()) + norm(box.size() - finding.box.size()) / 2;
    if (box.overlaps(finding.box)) return apart_m;
    const double reach_m =
        kStrideVoxels * voxel_size_m_ * std::min(1.0 + track.idle, kLongestStrides);
    const bool may_have_moved = !keep_all_ && finding.kind == ChangeKind::appeared &&
                                finding.shown > 0 && box.grown(reach_m).overlaps(finding.box);
    return may_have_moved ? apart_m + reach_m : -1;
  }

  /// For each near track its finding, or -1. The closest pairs go first.
  std::vector<int> associate(const std::vector<Finding>& findings) const {
    std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
    for (std::size_t t = 0; t < near_.size(); ++t) {
      for (std::size_t f = 0; f < findings.size(); ++f) {
        if (const double cost = cost_of(near_[t], findings[f]); cost >= 0)
          pairs.emplace_back(cost, t, f);
      }
    }
    std::sort(pairs.begin(), pairs.end());
    std::vector<int> finding_of(near_.size(), -1);
    std::vector<bool> taken(findings.size());
    for (const auto& [cost, t, f] : pairs) {
      if (finding_of[t] >= 0 || taken[f]) continue;
      finding_of[t] = static_cast<int>(f);
      taken[f] = true;
    }
    return finding_of;
  }

  void renew(Track& track, Finding finding, const Sighting& now, std::vector<Event>& events) {
    const bool is_new = track.change.id == 0,
               stays = track.change.box.contains(finding.box.centre());
    if (keep_all_ && !is_new) {
      track.finding.shown = 0;
      finding.absorb(track.finding);
    }
    Change& change = track.change;
    change.kind = finding.kind;
    change.box = finding.box;
    change.confidence = finding.confidence;
    if (is_new) change.first_seen = now;
    if (is_new || finding.shown > 0) {
      change.last_seen = now;
      ++track.sightings;
      extend_path(track);
    }
    if (is_new || finding.shown > track.most_shown) change.frame = now.frame;
    track.most_shown = std::max(track.most_shown, finding.shown);
    track.finding = std::move(finding);
    track.standing = true;
    track.idle = 0;
    if (is_new) {
      change.id = ids_ ? ids_(change) : ++last_id_;
      events.push_back({EventKind::began, change});
    }
    if (stays && track.sightings >= kSightingsToConfirm && !std::exchange(track.confirmed, true))
      events.push_back({EventKind::confirmed, change});
  }

  void extend_path(Track& track) const {
    const Box& box = track.change.box;
    track.swept.extend(box.min);
    track.swept.extend(box.max);
    if (!track.path.empty() && norm(box.centre() - track.path.back()) < 2 * voxel_size_m_) return;
    if (track.path.size() == kMostPathPoints) {
      for (std::size_t i = 0; i < kMostPathPoints / 2; ++i) track.path[i] = track.path[2 * i];
      track.path.resize(kMostPathPoints / 2);
    }
    track.path.push_back(box.centre());
  }

  void lapse(Track& track, const TrackerQueries& queries) const {
    track.finding.shown = 0;
    if (keep_all_) return;
    track.standing = false;
    track.has_left = queries.has_left(track.finding);
    ++track.idle;
  }

  /// One that was only taken back, or merged into another, is none.
  static bool is_passer(const Track& track) {
    const bool has_travelled = norm(track.swept.size()) > 2 * norm(track.change.box.size()) &&
                               track.path.size() >= kSightingsToConfirm;
    return track.change.kind == ChangeKind::appeared && track.sightings >= kSightingsToConfirm &&
           (track.has_left || has_travelled);
  }

  static Passer passer_of(const Track& track) {
    Passer passer{track.change, track.path};
    passer.change.box = track.swept;
    return passer;
  }

  void finalize(std::vector<Event>& events) {
    const auto is_over = [](const Track& track) { return track.idle > kGraceScans; };
    for (const Track& track : near_) {
      if (!is_over(track)) continue;
      events.push_back({EventKind::ended, track.change});
      if (is_passer(track)) passers_.push_back(passer_of(track));
    }
    near_.erase(std::remove_if(near_.begin(), near_.end(), is_over), near_.end());
  }

  double voxel_size_m_;
  IdSource ids_;
  std::uint64_t last_id_ = 0;
  bool keep_all_;
  std::vector<Track> near_, distant_;
  std::vector<Passer> passers_;
};

}  // namespace changedet
