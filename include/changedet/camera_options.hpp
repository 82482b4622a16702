// The camera's part of `Options`.
#pragma once

#include <string>

#include "changedet/vision/words_options.hpp"

namespace changedet {

/// `automatic` is the map's own model. For a new map it is `learned` if there is a backbone, and
/// `cells` if not.
enum class CameraModel { cells, words, learned, automatic };
enum class Profile { objects, structure };

struct CameraOptions {
  // Fixed when a map is made.
  CameraModel model = CameraModel::automatic;
  double place_length_m = 3;
  int patches = 1060;  ///< Into which the learned model cuts a photo. Fewer are faster.

  int min_photos = 1;     ///< That must show a change before it is reported.
  double memory_mb = 64;  ///< For decompressed places. The one in use is held whatever its size.

  // For the cells and learned models.
  Profile profile = Profile::objects;
  std::string weights;     ///< From `changedet train`. A map that is made with it keeps it.
  double sensitivity = 0;  ///< In log odds, by which the weights' own thresholds are lowered.

  double smoothness = 0.5;  ///< Of the graph cut over the cells; 0 leaves the cut out.
  std::string backbone;  ///< For the learned model: `model.safetensors` of facebook/dinov2-small.

  WordsOptions words;
};

}  // namespace changedet
