// What `changedet train` learns for lidar: the MDA subspace and the similarity SVM. The model also
// holds the scorer's weights.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>

#include "changedet/core/bytes.hpp"
#include "changedet/novelty/projection.hpp"
#include "changedet/score/default_weights.hpp"
#include "changedet/segment/similarity_svm.hpp"
#include "changedet/segment/voxel_model.hpp"

namespace changedet {

/// Immutable, so any number of threads may use one.
class LidarModel : public VoxelModel {
 public:
  using Subspace = Projection<feature::count, kEmbeddingSize>;
  using Classifier = SimilaritySvm<feature::count>;

  /// The classifier's decision is taken as the log odds that two voxels are of one object.
  LidarModel(const Subspace& subspace, Classifier classifier,
             const ScorerWeights& scorer = kDefaultScorerWeights);

  LidarModel with_scorer(const ScorerWeights& scorer) const {
    return {subspace_, classifier_, scorer};
  }
  const ScorerWeights& scorer() const { return scorer_; }

  static LidarModel built_in();

  /// Throws `bad_input`, naming the file, if it is not a whole model.
  static LidarModel load(const std::filesystem::path& path);

  /// What the `model` option names.
  static LidarModel load_or_built_in(const std::filesystem::path& path) {
    return path.empty() ? built_in() : load(path);
  }

  /// Throws `damaged_map` or `newer_format`. Format 1 has no scorer, and gets the default one.
  static LidarModel decode(ByteView bytes);
  Bytes encode() const;

  Embedding embed(const FeatureVector& features) const override { return subspace_(features); }

  void similarity(Span<const FeatureVector> seeds, Span<const FeatureVector> others,
                  Span<float> out) const override;

 private:
  Subspace subspace_;
  Classifier classifier_;
  ScorerWeights scorer_;
};

}  // namespace changedet
