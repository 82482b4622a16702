// Where both visits hit, counting sees no change. Kernel novelty (Neuman, Algorithm 2) then asks
// whether it is the same thing: inside something that has gone, and where the hue differs.
#pragma once

#include <Eigen/LU>
#include <algorithm>
#include <vector>

#include "changedet/align/matching.hpp"
#include "changedet/evidence/missing_hits.hpp"
#include "changedet/novelty/kernel_change.hpp"
#include "changedet/objects/grouping.hpp"
#include "changedet/objects/segment_vote.hpp"
#include "changedet/segment/voxel_model.hpp"

namespace changedet {

struct NoveltyParams {
  bool enabled = true;
  float voxel_m = 0.2F;
  float radius_m = 0.4F;
  float threshold = 0.5F;  ///< gamma
  float vote_share = 0.45F;
};

/// Whether every coloured surfel of the map around a drive's surfel has a clearly different hue.
/// The one that it `touched` mostly settles that.
inline bool has_other_hue(const Surfel& surfel, const Surfel& touched, const SurfelGrid& map) {
  constexpr float kLeastChange = 0.1F;
  if (!surfel.voxel.coloured) return false;
  const Vec3f now = opponent_colour(surfel.voxel.colour);
  bool any_coloured = false, any_alike = false;
  const auto compare = [&](const Surfel& other) {
    if (!other.voxel.coloured || any_alike) return;
    const Vec3f before = opponent_colour(other.voxel.colour);
    any_coloured = true;
    any_alike = square(now.y - before.y) + square(now.z - before.z) < square(kLeastChange);
  };
  compare(touched);
  if (!any_alike) map.for_each_in(keys_around(surfel.key, 1), compare);
  return any_coloured && !any_alike;
}

/// The familiarity of some of the drive's surfels to the `reference` surfels near each of them, as
/// a mean of kernels, which unlike their sum does not grow with the density of the scans.
class GroupFamiliarity {
 public:
  GroupFamiliarity(const SurfelGroup& voters, const SurfelGrid& drive, const VoxelModel& model,
                   const NoveltyParams& params)
      : drive_(drive), model_(model), params_(params), lattice_(params.voxel_m, voters[0]->key) {
    constexpr std::size_t kMostVoters = 12;
    for (std::size_t i = 0; i < voters.size(); i += voters.size() / kMostVoters + 1)
      voters_.push_back(voters[i]);
  }

  struct Kernels {
    float sum = 0, count = 0;
    float mean() const { return sum / std::max(count, 1.0F); }
  };

  /// For each voter. With `in_colour` false, a colour that one visit lacks is no difference.
  std::vector<Kernels> to(const SurfelGrid& reference, bool in_colour) const {
    const auto embed = [&](const SurfelGrid& visit, const Surfel& surfel) {
      const FeatureVector features = describe_surfel(visit, surfel, params_.voxel_m);
      return model_.embed(in_colour ? features : without_colour(features));
    };
    VoxelGrid<std::uint8_t> taken;
    std::vector<Vec3f> positions;
    std::vector<Embedding> samples;
    for (const Surfel* voter : voters_) {
      reference.for_each_in(
          keys_around(voter->key, lattice_.voxels_in(params_.radius_m)), [&](const Surfel& surfel) {
            const Vec3f position = position_in(lattice_, surfel);
            if (!surfel.own.solid() ||
                norm(position - position_in(lattice_, *voter)) > params_.radius_m ||
                taken.insert(surfel.key) < positions.size())
              return;
            positions.push_back(position);
            samples.push_back(embed(reference, surfel));
          });
    }
    const KernelChange<Embedding> kernels(positions, std::move(samples), params_.radius_m);
    std::vector<Kernels> result;
    for (const Surfel* voter : voters_) {
      const Vec3f position = position_in(lattice_, *voter);
      const auto near = std::count_if(positions.begin(), positions.end(), [&](const Vec3f& p) {
        return norm(p - position) < params_.radius_m;
      });
      result.push_back(
          {kernels.familiarity(position, embed(drive_, *voter)), static_cast<float>(near)});
    }
    return result;
  }

 private:
  const SurfelGrid& drive_;
  const VoxelModel& model_;
  const NoveltyParams& params_;
  Lattice lattice_;
  SurfelGroup voters_;
};

/// Whether a group of the drive's surfels is another thing than the map has there. A surfel is
/// novel if its kernel sum is under gamma, or if it is much less like the map than like its own
/// neighbours.
inline bool is_novel(const SurfelGroup& group, const SurfelGrid& drive, const SurfelGrid& map,
                     const VoxelModel& model, const NoveltyParams& params, bool in_colour) {
  constexpr float kLessAlike = 0.7F;
  const GroupFamiliarity familiarity(group, drive, model, params);
  const auto to_map = familiarity.to(map, in_colour);
  const auto is_unfamiliar = [&](const GroupFamiliarity::Kernels& kernels) {
    return kernels.sum < params.threshold;
  };
  std::size_t novel = std::count_if(to_map.begin(), to_map.end(), is_unfamiliar);
  if (carries_vote(novel, to_map.size(), params.vote_share)) return true;
  const auto to_drive = familiarity.to(drive, in_colour);
  for (std::size_t i = 0; i < to_map.size(); ++i)
    novel += static_cast<std::size_t>(!is_unfamiliar(to_map[i]) &&
                                      to_map[i].mean() < kLessAlike * to_drive[i].mean());
  return carries_vote(novel, to_map.size(), params.vote_share);
}

/// The drive's solid surfels within something that has gone, if they stand alone. The floor that it
/// stood on and a wall that it leant on lie at its rim, and run on beyond it.
inline SurfelGroup surfels_within(const SurfelGroup& gone, const SurfelGrid& drive) {
  constexpr float kInside = 1.9F;  // Standard deviations. An even solid ends at 1.7 to 2.2.
  constexpr float kCentral = 1.2F;
  constexpr std::size_t kLeastSurfels = 4, kLeastPart = 16, kLeastAdjacent = 3;
  const Lattice in_voxels(1, gone[0]->key);
  const auto count = static_cast<float>(gone.size());
  KeyBox box;
  Vec3f centre;
  for (const Surfel* surfel : gone) {
    box.extend(surfel->key);
    centre += position_in(in_voxels, *surfel) / count;
  }
  constexpr float kVarianceOfVoxel = 1.0F / 12;
  Eigen::Matrix3f covariance = Eigen::Matrix3f::Identity() * kVarianceOfVoxel;
  for (const Surfel* surfel : gone)
    covariance += outer(position_in(in_voxels, *surfel) - centre) / count;
  const Eigen::Matrix3f information = covariance.inverse();
  const auto deviations = [&](const Vec3f& at) {
    return std::sqrt(information.cwiseProduct(outer(at - centre)).sum());
  };

  const auto stands_still = [](const Surfel& surfel) {
    return surfel.own.hit_rate(surfel.earlier_passes) > RayCounts::kSolidRate &&
           !is_carried_along(surfel);
  };
  VoxelGrid<const Surfel*> inside, beside;
  drive.for_each_in(box, [&](const Surfel& surfel) {
    if (stands_still(surfel) && deviations(position_in(in_voxels, surfel)) < kInside)
      inside.at(surfel.key) = &surfel;
  });
  SurfelGroup within;
  Scatter scatter;
  std::size_t adjacent = 0;
  for (std::size_t i = 0; i < inside.size(); ++i) {
    within.push_back(inside[i]);
    adjacent += inside.count_in(keys_around(inside.key(i), 1));
    scatter.add(position_in(in_voxels, *inside[i]));
    drive.for_each_in(keys_around(inside.key(i), 1), [&](const Surfel& surfel) {
      if (surfel.own.solid() && (surfel.other.hits > 0 || surfel.other.passes == 0) &&
          !inside.contains(surfel.key))
        beside.insert(surfel.key);
    });
  }
  // A polished floor lies in the middle, between a thing and its reflection.
  constexpr float kThinness = 0.25F;
  const Vec3f spread = scatter.shape(kLeastSpreadVoxels).spread_m;
  const bool is_plane = spread.y > 1 && spread.x < kThinness * spread.y;
  return within.size() >= std::max(kLeastSurfels, gone.size() / kLeastPart) &&
                 deviations(scatter.mean()) < kCentral && !is_plane &&
                 adjacent >= kLeastAdjacent * within.size() && beside.size() <= 2 * within.size()
             ? within
             : SurfelGroup{};
}

}  // namespace changedet
