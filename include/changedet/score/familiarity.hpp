// Where both visits hit, counting sees no change. Kernel novelty (Neuman, Algorithm 2) then asks
// whether it is the same thing: inside something that has gone, and where the hue differs.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/novelty/kernel_change.hpp"
#include "changedet/segment/vote.hpp"
#include "changedet/segment/voxel_model.hpp"

namespace changedet {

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

}  // namespace changedet
