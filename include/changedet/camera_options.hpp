// The camera's part of `Options`.
#pragma once

#include "changedet/vision/words_options.hpp"

namespace changedet {

enum class CameraModel { cells, words };
enum class Profile { objects, structure };

struct CameraOptions {
  // Fixed when a map is made.
  CameraModel model = CameraModel::cells;
  double place_length_m = 3;

  Profile profile = Profile::objects;
  WordsOptions words;
};

}  // namespace changedet
