#include "lidar/replacements.hpp"

#include <optional>

#include "changedet/objects/segment_vote.hpp"
#include "lidar/familiarity.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kLeastGoneVoxels = 12;
constexpr std::size_t kMostVoters = 12;
constexpr float kLessAlike = 0.7F;
constexpr float kLeastHeirHeightM = 0.3F, kTallestHeirM = 1.5F;
constexpr float kMostLopsided = 0.6F;

bool is_small(const Track& track) { return std::max(track.box.size().x, track.box.size().y) <= 7; }

/// A mass, or the shell of something small. What sprawls thinly is a porous thing, half seen.
bool is_one_thing(const Track& gone) {
  return is_small(gone) ? gone.cues.neighbours > 5
                        : gone.cues.neighbours > 10 && gone.cues.kinship < 0.5F;
}

/// Gone voxels lie all around it. A wall that the old thing leant on has them on one side only.
bool is_enclosed(const Scene& scene, const Track& gone, const Node& node) {
  Vec3f pull;
  float around = 0;
  gone.voxels.for_each_in(Reach{4, 2}.around(node.key), [&](const VoxelKey& key, std::uint32_t i) {
    const Vec3f step = scene.lattice.position(key, gone.voxels[i].voxel) - node.position;
    pull += Vec3f{step.x, step.y, 0} / (std::sqrt(square(step.x) + square(step.y)) + 0.02F);
    around += 1;
  });
  return around >= 5 && norm(pull) < kMostLopsided * around;
}

/// Rays also pass through parts of a hedge or a car that is still there, but then what they hit
/// runs on beyond the parts.
bool stand_alone(const Scene& scene, const std::vector<Node>& today, const VoxelGrid<Node>& heirs) {
  VoxelGrid<std::uint8_t> beside;
  for (std::size_t i = 0; i < heirs.size(); ++i) {
    scene.window.newest().sums.for_each_in(
        keys_around(heirs.key(i), 2), [&](const VoxelKey& key, std::uint32_t j) {
          if (today[j].matched && today[j].height_m > kLeastHeirHeightM && !heirs.contains(key))
            beside.insert(key);
        });
  }
  return beside.size() <= heirs.size();
}

/// Otherwise they are a part of the old scene that stayed, such as a post inside a felled hedge.
/// The bar is how alike they are among themselves, which suits sparse and dense scans alike.
bool are_novel(const Scene& scene, const VoxelGrid<Node>& heirs) {
  Familiarity with_map(scene, scene.map);
  Familiarity with_today(scene, scene.window);
  std::size_t voters = 0, novel = 0;
  for (std::size_t i = 0; i < heirs.size(); i += heirs.size() / kMostVoters + 1, ++voters) {
    const FeatureVector features = describe_node(scene, scene.window, heirs[i]);
    novel += static_cast<std::size_t>(with_map.kernel_mean(heirs[i], features) <
                                      kLessAlike * with_today.kernel_mean(heirs[i], features));
  }
  return carries_vote(novel, voters, scene.options.vote_share);
}

template <class Belongs>
VoxelGrid<Node> standing_in(const Scene& scene, const std::vector<Node>& today, const KeyBox& box,
                            const Belongs& belongs) {
  VoxelGrid<Node> nodes;
  scene.window.newest().sums.for_each_in(box, [&](const VoxelKey& key, std::uint32_t i) {
    if (today[i].standing() && !today[i].stray && belongs(today[i])) nodes.at(key) = today[i];
  });
  return nodes;
}

/// What is left standing inside a thing that has gone.
VoxelGrid<Node> heirs_within(const Scene& scene, const std::vector<Node>& today,
                             const Track& gone) {
  if (gone.voxels.size() < kLeastGoneVoxels || !is_one_thing(gone)) return {};
  VoxelGrid<Node> heirs =
      standing_in(scene, today, Reach{0, 2}.around(gone.box),
                  [&](const Node& node) { return is_enclosed(scene, gone, node); });
  return heirs.size() < gone.voxels.size() ? heirs : VoxelGrid<Node>{};
}

/// What holds up a newcomer that seems to float: its own legs, if it stands where a barrel stood.
VoxelGrid<Node> heirs_beneath(const Scene& scene, const std::vector<Node>& today,
                              const Track& come) {
  const float bottom_m = come.cues.bottom_m;
  if (!is_small(come) || bottom_m < kLeastHeirHeightM || bottom_m > kTallestHeirM) return {};
  KeyBox beneath = Reach{1, 0}.around(come.box);
  beneath.min.z -= scene.lattice.voxels_in(bottom_m);
  return standing_in(scene, today, beneath,
                     [&](const Node& node) { return !come.voxels.contains(node.key); });
}

bool rise_from_ground(const VoxelGrid<Node>& heirs) {
  std::size_t tall = 0;
  for (std::size_t i = 0; i < heirs.size(); ++i)
    tall += static_cast<std::size_t>(heirs[i].height_m > kLeastHeirHeightM);
  return tall >= 2 && 2 * tall >= heirs.size();
}

std::optional<Piece> replacement_at(const Scene& scene, const std::vector<Node>& today,
                                    const Track& track) {
  const VoxelGrid<Node> heirs =
      track.present() ? heirs_beneath(scene, today, track) : heirs_within(scene, today, track);
  if (!rise_from_ground(heirs) || !stand_alone(scene, today, heirs) || !are_novel(scene, heirs))
    return std::nullopt;
  Piece piece{ChangeKind::altered, scene.reach_at(heirs[0].position), {}, {}};
  for (std::size_t i = 0; i < heirs.size(); ++i)
    piece.add(heirs.key(i), {heirs[i].voxel, heirs[i].height_m});
  return piece;
}

}  // namespace

std::vector<Piece> find_replacements(const Scene& scene, const std::vector<Node>& today,
                                     const std::vector<const Track*>& tracks) {
  if (!scene.options.novelty) return {};
  return gather<Piece>(scene.workers, tracks.size(), 1,
                       [&](std::size_t i) { return replacement_at(scene, today, *tracks[i]); });
}

}  // namespace changedet::lidar
