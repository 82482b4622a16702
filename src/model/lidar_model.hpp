// What `changedet train` learns for lidar: the MDA subspace and the similarity SVM.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>

#include "changedet/core/bytes.hpp"
#include "changedet/novelty/projection.hpp"
#include "changedet/segment/similarity_svm.hpp"
#include "changedet/voxel/feature_vector.hpp"

namespace changedet {

inline constexpr std::size_t kEmbeddingSize = 5;

/// A voxel in the MDA subspace, where each axis has unit variance within a class.
using Embedding = std::array<float, kEmbeddingSize>;

/// Immutable, so any number of threads may use one.
class LidarModel {
 public:
  using Subspace = Projection<feature::count, kEmbeddingSize>;
  using Classifier = SimilaritySvm<feature::count>;

  /// The classifier's decision is taken as the log odds that two voxels are of one object.
  LidarModel(const Subspace& subspace, Classifier classifier);

  static LidarModel built_in();

  /// Throws `bad_input`, naming the file, if it is not a whole model.
  static LidarModel load(const std::filesystem::path& path);

  /// What the `model` option names.
  static LidarModel load_or_built_in(const std::filesystem::path& path) {
    return path.empty() ? built_in() : load(path);
  }

  /// Throws `damaged_map` or `newer_format`.
  static LidarModel decode(ByteView bytes);
  Bytes encode() const;

  Embedding embed(const FeatureVector& features) const { return subspace_(features); }

  /// For each of `others`, 2p - 1, where p is the chance that it is of the same object as `seed`.
  void similarity(const FeatureVector& seed, Span<const FeatureVector> others,
                  Span<float> out) const;

 private:
  Subspace subspace_;
  Classifier classifier_;
};

}  // namespace changedet
