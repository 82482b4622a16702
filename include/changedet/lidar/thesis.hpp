// Neuman's three detectors, as instantiations of `LidarDetector`. They trust the pose, and flag the
// voxels of each scan alone.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "changedet/lidar/detector.hpp"
#include "changedet/segment/neighbour_edges.hpp"

namespace changedet {
namespace detail {

using Flags = std::vector<std::uint8_t>;

/// Algorithm 2, in no colour, since a camera sees only part of each scan.
inline Flags novel_surfels(const SurfelGroup& scan, const std::vector<FeatureVector>& features,
                           const Visits& visits, const VoxelModel& model,
                           const NoveltyParams& params, const Parallel& parallel) {
  const Lattice lattice(visits.voxel_size_m, scan[0]->key);
  VoxelGrid<const Surfel*> near;
  for (const Surfel* surfel : scan) {
    visits.map.for_each_in(keys_around(surfel->key, lattice.voxels_in(params.radius_m)),
                           [&](const Surfel& mapped) { near.at(mapped.key) = &mapped; });
  }
  std::vector<Vec3f> positions(near.size());
  std::vector<Embedding> samples(near.size());
  parallel.for_each(near.size(), 512, [&](std::size_t i) {
    positions[i] = position_in(lattice, *near[i]);
    samples[i] = model.embed(without_colour(describe_surfel(visits.map, *near[i], params.voxel_m)));
  });
  const KernelChange<Embedding> kernels(positions, std::move(samples), params.radius_m);
  Flags novel(scan.size());
  parallel.for_each(scan.size(), 512, [&](std::size_t i) {
    novel[i] = kernels.familiarity(position_in(lattice, *scan[i]),
                                   model.embed(without_colour(features[i]))) < params.threshold;
  });
  return novel;
}

/// Algorithm 3. On an all-round scan a seed gathers everything of its class, which would outvote
/// any one object, so segments are split into their connected pieces first.
inline Segmentation scene_segments(const SurfelGroup& scan,
                                   const std::vector<FeatureVector>& features,
                                   const VoxelModel& model, const SegmentParams& params,
                                   const Parallel& parallel) {
  std::vector<Vec3f> keys;
  keys.reserve(scan.size());
  for (const Surfel* surfel : scan) keys.push_back((surfel->key - scan[0]->key).cast<float>());
  // Of whole keys, those nearer than two are the 26 that touch.
  std::vector<Edge> edges = neighbour_edges(keys, 2);
  for (Edge& edge : edges) edge.weight = 1 / squared_norm(keys[edge.a] - keys[edge.b]);
  const auto similarity = [&](std::uint32_t seed, Span<const std::uint32_t> others,
                              Span<float> out) {
    parallel.for_chunks(others.size(), 1024, [&](std::size_t begin, std::size_t end) {
      std::vector<FeatureVector> gathered;
      for (std::size_t i = begin; i < end; ++i) gathered.push_back(features[others[i]]);
      model.similarity({&features[seed], 1}, gathered, {&out[begin], end - begin});
    });
  };
  return connected_pieces(
      segment_scene(scan.size(), edges, similarity, {params.seed_candidates, params.smoothness}),
      edges);
}

template <Method kMethod>
Flags flagged_surfels(const SurfelGroup& scan, const Visits& visits, const VoxelModel& model,
                      const SegmentParams& params, const Parallel& parallel) {
  if constexpr (kMethod == Method::occupancy) {
    Flags unmapped(scan.size());
    for (std::size_t i = 0; i < scan.size(); ++i)
      unmapped[i] = visits.map.find(scan[i]->key) == nullptr;
    return unmapped;
  }
  std::vector<FeatureVector> features(scan.size());
  parallel.for_each(scan.size(), 512, [&](std::size_t i) {
    features[i] = describe_surfel(visits.drive, *scan[i], params.novelty.voxel_m);
  });
  Flags novel = novel_surfels(scan, features, visits, model, params.novelty, parallel);
  if constexpr (kMethod == Method::voxel) return novel;
  return vote_by_segment(scene_segments(scan, features, model, params, parallel), std::move(novel),
                         params.novelty.vote_share);
}

}  // namespace detail

/// Its segments are the groups of flagged voxels.
template <Method kMethod>
class ThesisSegmenter {
 public:
  static constexpr bool kAccumulates = false;

  /// It borrows the model.
  ThesisSegmenter(const VoxelModel& model, const SegmentParams& params)
      : model_(model), params_(params) {}

  std::vector<Segment> operator()(const Visits& visits, const Parallel& parallel = {}) const {
    SurfelGroup scan, flagged;
    for (const SurfelBlock& block : visits.drive.blocks()) {
      for (const Surfel& surfel : block.surfels) scan.push_back(&surfel);
    }
    if (scan.empty()) return {};
    std::sort(scan.begin(), scan.end(), is_before);
    const detail::Flags flags =
        detail::flagged_surfels<kMethod>(scan, visits, model_, params_, parallel);
    for (std::size_t i = 0; i < scan.size(); ++i) {
      if (flags[i] && !visits.ignores(*scan[i])) flagged.push_back(scan[i]);
    }
    std::vector<Segment> segments;
    for (SurfelGroup& group : group_surfels(flagged)) {
      const std::size_t mapped = std::count_if(group.begin(), group.end(), [&](const Surfel* one) {
        return visits.map.find(one->key) != nullptr;
      });
      const ChangeKind kind =
          2 * mapped > group.size() ? ChangeKind::altered : ChangeKind::appeared;
      segments.push_back({kind, std::move(group)});
    }
    return segments;
  }

 private:
  const VoxelModel& model_;
  SegmentParams params_;
};

/// Takes every segment for a change, and the larger ones for surer.
struct SizeScorer {
  SizeScorer(const VoxelModel&, const ScoreParams&) {}

  std::vector<Candidate> operator()(const std::vector<Segment>& segments, const Visits& visits,
                                    const Parallel& = {}) const {
    std::vector<Candidate> candidates;
    for (const Segment& segment : segments) {
      candidates.push_back(Candidate::of(segment.kind, segment.surfels, visits.scan));
      candidates.back().confidence =
          1 - 1 / (1 + std::sqrt(static_cast<float>(segment.surfels.size())));
    }
    return candidates;
  }
};

template <Method kMethod>
using ThesisDetector = LidarDetector<GivenPoseLocalizer, ThesisSegmenter<kMethod>, SizeScorer>;

}  // namespace changedet
