// The one table of options: each row gives a key, its field, its range and its help.
#pragma once

#include "changedet/options.hpp"

namespace changedet {

/// Calls `row(key, field, help)`, with `min, max` before the help for a number, and the names of
/// the values in order for an enum. A string field is a path.
template <class AnyOptions, class Row>
void for_each_option(AnyOptions& options, Row&& row) {
  auto& lidar = options.lidar;
  auto& camera = options.camera;
  auto& words = options.camera.words;
  // clang-format off
  row("threads", options.threads, 1, 256, "Most threads to use");

  row("voxel_size_m", lidar.voxel_size_m, 0.05, 2, "Side of a voxel; fixed when a map is made");
  row("model", lidar.model, "Model file from `changedet train`; fixed when a map is made");
  row("min_range_m", lidar.min_range_m, 0, 100, "Nearer points are left out");
  row("max_range_m", lidar.max_range_m, 1, 300, "Farther points are left out");
  row("method", lidar.method, {"occupancy", "voxel", "segment", "full"}, "Lidar detector: one of the thesis's three, or the full pipeline");
  row("novelty_threshold", lidar.novelty_threshold, 0, 1000, "Kernel sum below which a voxel is novel (gamma)");
  row("novelty_radius_m", lidar.novelty_radius_m, 0, 5, "Reach of the map voxels that a voxel is compared with");
  row("seed_candidates", lidar.seed_candidates, 1, 1000, "Candidates for each seed of a segment (k)");
  row("smoothness", lidar.smoothness, 0, 100, "Weight of the graph cut's pair term (lambda)");
  row("vote_share", lidar.vote_share, 0, 1, "Share of novel voxels that makes a segment a change (eta)");
  row("min_confidence", lidar.min_confidence, 0, 1, "Less certain lidar changes are not reported");
  row("alignment", lidar.alignment, "Correct each scan's pose against the map");
  row("visibility", lidar.visibility, "Reason about what each visit could see");
  row("novelty", lidar.novelty, "Use kernel novelty");
  row("similarity", lidar.similarity, "Grow changes with the similarity cut");
  row("tracking", lidar.tracking, "Gather evidence for a change across scans");

  row("camera_model", camera.model, {"cells", "words"}, "How a place is stored; fixed when a map is made");
  row("place_length_m", camera.place_length_m, 0.1, 1000, "Length of route in one place; fixed when a map is made");
  row("profile", camera.profile, {"objects", "structure"}, "What the camera looks for");
  row("camera_weights", camera.weights, "cells: file from `changedet train cells`; a map made with it keeps it");
  row("camera_sensitivity", camera.sensitivity, -10, 10, "cells: above 0 finds more and raises more false alarms; in log odds");
  row("camera_smoothness", camera.smoothness, 0, 100, "cells: weight of the graph cut's pair term");
  row("min_photos", camera.min_photos, 1, 1000, "Photos that must show a change before it is reported");
  row("camera_memory_mb", camera.memory_mb, 0, 100000, "Budget for decompressed places");

  row("vocabulary_bits", words.vocabulary_bits, 8, 20, "words: the vocabulary grows to 2^bits words");
  row("vocabulary_from", words.vocabulary_from, "words: a map whose vocabulary a new map starts with");
  row("mining", words.mining, {"uniform", "farthest", "nearest"}, "words: how examples of change are drawn");
  row("exclusion_bits", words.exclusion_bits, 0, 256, "words: a word nearer than this to a known one is no example of change");
  row("classifier", words.classifier, {"rbf", "linear", "polynomial", "sigmoid", "nearest_neighbour"}, "words: the SVM's kernel, or nearest neighbour");
  row("common_view", words.common_view, {"box", "horizontal", "none"}, "words: how the part that both images show is bounded");
  row("object_classifiers", words.objects, "words: one classifier for each object, not one for the image");
  row("suppression", words.suppression, "words: rank features near a better one lower");
  // clang-format on
}

}  // namespace changedet
