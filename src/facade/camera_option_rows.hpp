// The camera's rows of the table in option_rows.hpp.
#pragma once

#include "changedet/camera_options.hpp"

namespace changedet {

template <class AnyCameraOptions, class Row>
void for_each_camera_option(AnyCameraOptions& camera, Row&& row) {
  auto& words = camera.words;
  // clang-format off
  row("camera_model", camera.model, {"cells", "words", "learned", "auto"}, "How a place is stored: learned for a moving camera, cells for a still one; auto is learned if a backbone is given; fixed when a map is made");
  row("place_length_m", camera.place_length_m, 0.1, 1000, "Length of route in one place; fixed when a map is made");
  row("profile", camera.profile, {"objects", "structure"}, "What the camera looks for");
  row("camera_weights", camera.weights, "File from `changedet train cells` or `train learned`; a map made with it keeps it");
  row("camera_sensitivity", camera.sensitivity, -10, 10, "cells, learned: above 0 finds more and raises more false alarms; in log odds");
  row("camera_smoothness", camera.smoothness, 0, 100, "cells: weight of the graph cut's pair term");
  row("min_photos", camera.min_photos, 1, 1000, "Photos that must show a change before it is reported; from a still camera, recent ones on the same pixels");
  row("camera_memory_mb", camera.memory_mb, 0, 100000, "Budget for decompressed places");
  row("backbone", camera.backbone, "learned: the file model.safetensors of facebook/dinov2-small");
  row("camera_patches", camera.patches, 100, 4000, "learned: patches in a photo; fewer are faster, and miss small things; fixed when a map is made");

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
