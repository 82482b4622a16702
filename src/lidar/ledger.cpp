#include "lidar/ledger.hpp"

namespace changedet::lidar {
namespace {

constexpr std::uint64_t kScansToProve = 20;  // For a doubtful track to be seen again.
constexpr int kFragmentReach = 4;
constexpr float kLeastThesisVoxels = 5;

KeyBox range_of_scan(const Scene& scene) {
  return keys_around(scene.lattice.anchor(),
                     scene.lattice.voxels_in(static_cast<float>(scene.options.max_range_m) + 5));
}

bool denies(const Scene& scene, const Track& track, const VoxelKey& key, const Voxel& voxel) {
  if (track.present() && scene.window.newest().sums.contains(key)) return false;
  const Vec3f position = scene.lattice.position(key, voxel);
  if (scene.range_of(position) > scene.options.max_range_m) return false;
  const auto hit_within = [&](float radius_m) {
    return scene.nearest_standing(scene.window.newest(), position, radius_m).found;
  };
  if (!track.present()) return hit_within(scene.gone_radius_m());
  // Rays slip past a thin rail, so a voxel stands as long as anything near it is hit.
  const Sight sight = scene.today.look_at(position);
  return (sight == Sight::clear || sight == Sight::pierced) && !hit_within(scene.wide_gap_m());
}

/// Whether the smaller of two boxes lies mostly within the other, seen from above.
bool share_a_place(const KeyBox& a, const KeyBox& b) {
  if (!a.overlaps(b)) return false;
  const auto area = [](const Vec3i& size) {
    return static_cast<double>(size.x + 1) * (size.y + 1);
  };
  const Vec3i common{std::min(a.max.x, b.max.x) - std::max(a.min.x, b.min.x),
                     std::min(a.max.y, b.max.y) - std::max(a.min.y, b.min.y), 0};
  const double smaller = std::min(area(a.size()), area(b.size())),
               larger = std::max(area(a.size()), area(b.size()));
  return area(common) > 0.6 * smaller && larger < 8 * smaller;
}

bool encloses(const KeyBox& outer, const KeyBox& inner) {
  return outer.contains(inner.min) && outer.contains(inner.max);
}

bool adjoins(const Track& part, const Track& whole) {
  if (!whole.box.grown(2).overlaps(part.box)) return false;
  for (std::size_t i = 0; i < part.voxels.size(); ++i) {
    if (whole.voxels.any_in(keys_around(part.voxels.key(i), 2))) return true;
  }
  return false;
}

/// A side that was judged apart, a wheel that no voxel joins to the rest, or what `whole` replaced.
bool is_part_of(const Track& part, const Track& whole) {
  if (part.present() != whole.present()) return share_a_place(part.box, whole.box);
  if (2 * part.voxels.size() > whole.voxels.size()) return false;
  const bool within = encloses(whole.box.grown(kFragmentReach), part.box) &&
                      whole.voxels.any_in(part.box.grown(kFragmentReach));
  return (within && 4 * part.voxels.size() < whole.voxels.size()) || adjoins(part, whole);
}

void extend(Box& box, const Track& track, double voxel_size_m) {
  box.extend(track.box.min.cast<double>() * voxel_size_m);
  box.extend((track.box.max + Vec3i{1, 1, 1}).cast<double>() * voxel_size_m);
}

void copy_voxels(const Track& track, VoxelGrid<Voxel>& into) {
  for (std::size_t i = 0; i < track.voxels.size(); ++i)
    into.at(track.voxels.key(i)) = track.voxels[i].voxel;
}

}  // namespace

float Ledger::confidence(const Track& track) const {
  if (options_.method == Method::full) return confidence_of(track.kind, track.cues);
  const auto voxels = static_cast<float>(track.best_size);
  return voxels / (voxels + kLeastThesisVoxels);
}

void Ledger::focus(const Scene& scene) {
  const KeyBox range = range_of_scan(scene);
  const auto move_if = [](std::list<Track>& from, std::list<Track>& to, const auto& moves) {
    for (auto next = from.begin(); next != from.end();) {
      if (const auto track = next++; moves(*track)) to.splice(to.end(), from, track);
    }
  };
  std::list<Track>& active = tracker_.tracks();
  move_if(resting_, active, [&](const Track& track) { return track.box.overlaps(range); });
  move_if(active, resting_,
          [&](const Track& track) { return !track.box.overlaps(range) && is_believed(track); });
  all_findings_.reset();
}

void Ledger::refute(const Scene& scene) {
  if (!options_.tracking || !options_.visibility) return;
  tracker_.refute(
      range_of_scan(scene),
      [&](const Track& track, const VoxelKey& key, const TrackedVoxel& voxel) {
        return denies(scene, track, key, voxel.voxel);
      },
      [&](std::size_t count, const auto& body) { scene.workers.for_each(count, 1, body); });
}

void Ledger::add(const std::vector<Piece>& pieces, std::uint64_t scan) {
  for (const Piece& piece : pieces) tracker_.add(piece, scan);
  tracker_.summarise();
}

std::vector<const Track*> Ledger::believed() const {
  std::vector<const Track*> tracks;
  for (const Track& track : tracker_.tracks()) {
    if (is_believed(track)) tracks.push_back(&track);
  }
  return tracks;
}

std::vector<Finding> Ledger::settle(std::uint64_t scan) {
  const std::uint64_t patience = options_.tracking ? kScansToProve : 0;
  tracker_.tracks().remove_if([&](const Track& track) {
    return scan >= track.last_scan + patience && !is_believed(track);
  });
  for (Track& track : tracker_.tracks()) {
    if (track.id == 0 && is_believed(track)) track.id = ids_.next({});
  }
  return findings_of(believed());
}

std::vector<Finding> Ledger::findings_of(std::vector<const Track*> tracks) const {
  // What is there today comes first, and large before small, so that each can take in the rest.
  std::stable_sort(tracks.begin(), tracks.end(), [](const Track* a, const Track* b) {
    return std::pair(a->present(), a->voxels.size()) > std::pair(b->present(), b->voxels.size());
  });
  std::vector<Finding> found;
  for (const Track* track : tracks) {
    auto whole = std::find_if(found.begin(), found.end(),
                              [&](const Finding& f) { return is_part_of(*track, *f.tracks[0]); });
    if (whole == found.end())
      whole = found.insert(
          whole, Finding{{track->id, track->kind, Sensor::lidar, {}, 0, track->best_scan}, {}});
    whole->tracks.push_back(track);
    Change& change = whole->change;
    if (track->kind != change.kind) change.kind = ChangeKind::altered;
    change.id = std::min(change.id, track->id);
    change.confidence = std::max(change.confidence, confidence(*track));
    extend(change.box, *track, voxel_size_m_);
  }
  return found;
}

const std::vector<Finding>& Ledger::all_findings() const {
  if (all_findings_) return *all_findings_;
  std::vector<const Track*> tracks = believed();
  for (const Track& track : resting_) tracks.push_back(&track);
  return all_findings_.emplace(findings_of(std::move(tracks)));
}

std::vector<Change> Ledger::changes() const {
  std::vector<Change> all;
  for (const Finding& finding : all_findings()) all.push_back(finding.change);
  return all;
}

Amendment Ledger::amendment(std::uint64_t change_id) const {
  Amendment amendment;
  for (const Finding& finding : all_findings()) {
    if (finding.change.id != change_id) continue;
    for (const Track* track : finding.tracks)
      copy_voxels(*track, track->present() ? amendment.added : amendment.removed);
  }
  return amendment;
}

}  // namespace changedet::lidar
