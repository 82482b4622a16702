#include "pipeline/lidar/ledger.hpp"

#include <cstdio>

#include "pipeline/lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

constexpr std::uint64_t kScansToProve = 20;  // For a doubtful track to be seen again.
constexpr float kLeastThesisVoxels = 5;
const KeyBox kEverywhere = keys_around({}, std::numeric_limits<int>::max());

KeyBox range_of_scan(const Scene& scene) {
  return keys_around(scene.lattice.anchor(),
                     scene.lattice.voxels_in(static_cast<float>(scene.options.max_range_m) + 5));
}

bool denies(const Scene& scene, const Track& track, const VoxelKey& key, const Voxel& voxel) {
  const Vec3f position = scene.lattice.position(key, voxel);
  if (scene.range_of(position) > scene.options.max_range_m) return false;
  const auto hit_within = [&](float radius_m) {
    return nearest_voxel(scene.window.newest(), scene.lattice, position, radius_m,
                         [&](const Vec3f& p) { return scene.is_standing(p); })
        .found;
  };
  if (!track.present()) return hit_within(scene.match_radius_m(position));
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
  if (options_.method == Method::full) return confidence_of(track.kind, track.cues());
  const auto voxels = static_cast<float>(track.best_size);
  return voxels / (voxels + kLeastThesisVoxels);
}

void Ledger::refute(const Scene& scene) {
  if (!options_.tracking || !options_.visibility) return;
  tracker_.refute(range_of_scan(scene),
                  [&](const Track& track, const VoxelKey& key, const TrackedVoxel& voxel) {
                    return denies(scene, track, key, voxel.voxel);
                  });
}

void Ledger::add(const std::vector<Piece>& pieces, std::uint64_t scan) {
  for (const Piece& piece : pieces) tracker_.add(piece, scan);
}

std::vector<const Track*> Ledger::tracks_near(const Scene& scene) const {
  std::vector<const Track*> near;
  const KeyBox region = range_of_scan(scene);
  for (const Track& track : tracker_.tracks()) {
    if (track.box.overlaps(region)) near.push_back(&track);
  }
  return near;
}

std::vector<Finding> Ledger::settle(const Scene& scene, std::uint64_t scan) {
  const KeyBox region = range_of_scan(scene);
  for (Track& track : tracker_.tracks()) {
    if (track.box.overlaps(region)) track.confidence = confidence(track);
    if (track.id == 0 && track.confidence >= options_.min_confidence) track.id = ids_.next();
  }
  const std::uint64_t patience = options_.tracking ? kScansToProve : 0;
  tracker_.tracks().remove_if([&](const Track& track) {
    return track.confidence < options_.min_confidence && scan >= track.last_scan + patience;
  });
  return findings(region);
}

std::vector<Finding> Ledger::findings(const KeyBox& region) const {
  std::vector<Finding> present, absent;
  for (const Track& track : tracker_.tracks()) {
    if (track.confidence < options_.min_confidence || !track.box.overlaps(region)) continue;
    Finding finding{
        {track.id, track.kind, Sensor::lidar, {}, track.confidence, track.best_scan}, &track, {}};
    extend(finding.change.box, track, voxel_size_m_);
    (track.present() ? present : absent).push_back(finding);
  }
  std::vector<Finding> gone;
  for (const Finding& old : absent) {
    const auto heir = std::find_if(present.begin(), present.end(), [&](const Finding& f) {
      return share_a_place(f.track->box, old.track->box);
    });
    if (heir == present.end()) {
      gone.push_back(old);
      continue;
    }
    heir->change.kind = ChangeKind::altered;
    heir->replaced.push_back(old.track);
    extend(heir->change.box, *old.track, voxel_size_m_);
  }
  present.insert(present.end(), gone.begin(), gone.end());
  return present;
}

std::vector<Change> Ledger::changes() const {
  std::vector<Change> all;
  if (const char* dump = getenv("DUMP")) {  // DEBUG
    FILE* f = fopen(dump, "w");
    for (const Track& t : tracker_.tracks()) {
      Box b;
      extend(b, t, voxel_size_m_);
      Cues c = t.cues();
      fprintf(f, "%d %.2f %.2f %.2f %.2f %.2f %.2f %f %zu %f %f %f %f %f %f %f %d %f\n",
              (int)t.kind, b.min.x, b.min.y, b.min.z, b.max.x, b.max.y, b.max.z, t.confidence,
              t.voxels.size(), c.mass, c.evidence, c.gap_m, c.novelty, c.kinship, c.bottom_m,
              c.top_m, c.sightings, c.refuted);
    }
    fclose(f);
  }  // DEBUG
  for (const Finding& finding : findings(kEverywhere)) all.push_back(finding.change);
  return all;
}

Amendment Ledger::amendment(std::uint64_t change_id) const {
  Amendment amendment;
  for (const Finding& finding : findings(kEverywhere)) {
    if (finding.change.id != change_id) continue;
    copy_voxels(*finding.track, finding.track->present() ? amendment.added : amendment.removed);
    for (const Track* old : finding.replaced) copy_voxels(*old, amendment.removed);
  }
  return amendment;
}

}  // namespace changedet::lidar
