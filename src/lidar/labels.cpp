#include "lidar/labels.hpp"

namespace changedet::lidar {
namespace {

constexpr float kGroundNoiseM = 0.035F;
constexpr float kNoFloor = -Boxf::kHuge;

/// A voxel's points take `label` if they lie above `floor_m`, and `below` if not.
struct Verdict {
  PointLabel label, below;
  float floor_m = kNoFloor;
};

PointLabel label_of(ChangeKind kind, std::uint64_t id) {
  return {kind == ChangeKind::altered ? PointState::altered : PointState::appeared,
          static_cast<std::uint16_t>(id)};
}

std::vector<Verdict> verdicts_without_changes(const Scene& scene, const std::vector<Node>& today) {
  std::vector<Verdict> verdicts(today.size());
  for (std::size_t i = 0; i < today.size(); ++i) {
    if (today[i].matched && !scene.is_ignored(today[i].position))
      verdicts[i].label.state = PointState::unchanged;
    verdicts[i].below = verdicts[i].label;
  }
  return verdicts;
}

/// Just above the mapped ground around a node, which the object hides today.
float floor_under(const Scene& scene, const Node& node) {
  const Vec3f foot = node.position - Vec3f{0, 0, node.height_m};
  float weights = 0, level = 0;
  scene.map.for_each_voxel(
      Reach{2, 1}.around(scene.lattice.key_of(foot)), [&](const VoxelKey& key, const Voxel& voxel) {
        const Vec3f at = scene.lattice.position(key, voxel);
        if (scene.is_standing(at)) return;
        const float weight = 1 / square(square(at.x - foot.x) + square(at.y - foot.y) + 0.02F);
        weights += weight;
        level += weight * at.z;
      });
  return weights > 0 ? level / weights + kGroundNoiseM : foot.z + 2 * kGroundNoiseM;
}

void mark(const Scene& scene, const std::vector<Node>& today, const Change& change,
          const Track& track, std::vector<Verdict>& verdicts) {
  const float low_m = kStandingM + scene.lattice.voxel_size_m();
  scene.window.newest().sums.for_each_in(Reach{1, 3}.around(track.box), [&](const VoxelKey& key,
                                                                            std::uint32_t i) {
    const Node& node = today[i];
    bool belongs = track.voxels.contains(key);
    if (!belongs && (!node.matched || node.height_m < low_m)) {
      const KeyBox beside{key - Vec3i{1, 1, 1}, key + Vec3i{1, 1, node.height_m < low_m ? 3 : 1}};
      belongs = track.voxels.any_in(beside);
    }
    if (!belongs || scene.is_ignored(node.position)) return;
    verdicts[i].label = label_of(change.kind, change.id);
    if (node.height_m < low_m) verdicts[i].floor_m = floor_under(scene, node);
  });
}

}  // namespace

void label_findings(const Scene& scene, const Sweep& sweep, const std::vector<Node>& today,
                    const std::vector<Finding>& findings, std::vector<PointLabel>& labels) {
  std::vector<Verdict> verdicts = verdicts_without_changes(scene, today);
  for (const Finding& finding : findings) {
    for (const Track* track : finding.tracks) {
      if (track->present()) mark(scene, today, finding.change, *track, verdicts);
    }
  }
  const Posef local_from_sensor = scene.today.sensor_from_local.inverse();
  const std::vector<std::uint32_t>& voxel_of_point = scene.window.newest().voxel_of_point;
  scene.workers.for_each(labels.size(), 16384, [&](std::size_t i) {
    if (voxel_of_point[i] == VoxelisedScan::kNoVoxel) return;
    const Verdict& verdict = verdicts[voxel_of_point[i]];
    const bool above =
        verdict.floor_m == kNoFloor || (local_from_sensor * sweep.points[i]).z > verdict.floor_m;
    labels[i] = above ? verdict.label : verdict.below;
  });
}

void label_pieces(const Scene& scene, const std::vector<Node>& today,
                  const std::vector<Piece>& pieces, const std::vector<Finding>& findings,
                  std::vector<PointLabel>& labels) {
  const VoxelisedScan& scan = scene.window.newest();
  std::vector<Verdict> verdicts = verdicts_without_changes(scene, today);
  for (const Piece& piece : pieces) {
    const auto owner = std::find_if(findings.begin(), findings.end(), [&](const Finding& f) {
      return f.tracks[0]->voxels.contains(piece.keys[0]);
    });
    const PointLabel label = label_of(piece.kind, owner == findings.end() ? 0 : owner->change.id);
    for (const VoxelKey& key : piece.keys) verdicts[scan.sums.find(key)].label = label;
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (scan.voxel_of_point[i] != VoxelisedScan::kNoVoxel)
      labels[i] = verdicts[scan.voxel_of_point[i]].label;
  }
}

}  // namespace changedet::lidar
