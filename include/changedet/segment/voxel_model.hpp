// What the detector asks of a learned model. The library's is an SVM and an MDA subspace.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "changedet/core/dispatch.hpp"
#include "changedet/core/span.hpp"
#include "changedet/voxel/features.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

inline constexpr std::size_t kEmbeddingSize = 5;

/// A voxel in a space where each axis has unit variance within a class of things.
using Embedding = std::array<float, kEmbeddingSize>;

/// Any number of threads may call it at once.
class VoxelModel {
 public:
  virtual ~VoxelModel() = default;

  /// For each of `others`, 2p - 1, where p is the chance that it is of the same object as its seed.
  /// `seeds` has one for each, or one for all.
  virtual void similarity(Span<const FeatureVector> seeds, Span<const FeatureVector> others,
                          Span<float> out) const = 0;
  virtual Embedding embed(const FeatureVector& features) const = 0;
};

/// Knows nothing: any two voxels are half alike.
class UninformedModel : public VoxelModel {
 public:
  void similarity(Span<const FeatureVector>, Span<const FeatureVector>,
                  Span<float> out) const override {
    std::fill(out.begin(), out.end(), 0.0F);
  }
  Embedding embed(const FeatureVector&) const override { return {}; }
};

inline const UninformedModel kUninformedModel;

/// The detector knows no ground, so every voxel is described as if it stood at one height.
inline constexpr float kNeutralHeightM = 0.7F;

inline FeatureVector describe_surfel(const SurfelGrid& visit, const Surfel& surfel, float voxel_m) {
  return widest<describe_voxel<SurfelGrid>>()(visit, surfel.key, voxel_m, kNeutralHeightM);
}

}  // namespace changedet
