// Makes the place model that a map was made with.
#pragma once

#include <memory>

#include "camera/atlas.hpp"
#include "camera/cells_model.hpp"
#include "camera/words/words.hpp"

namespace changedet::camera {

inline const char* model_name(CameraModel model) {
  return model == CameraModel::cells ? "cells" : "words";
}

inline std::unique_ptr<PlaceModel> open_model(const Atlas& atlas,
                                              const CameraOptions& options = {}) {
  return atlas.header().model == CameraModel::cells
             ? make_cells_model(atlas.store(), options)
             : make_words_model(atlas.store(), options.words);
}

}  // namespace changedet::camera
