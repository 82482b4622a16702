// Makes the place model that a map was made with.
#pragma once

#include <memory>

#include "camera/atlas.hpp"
#include "camera/cells_model.hpp"
#include "camera/learned/learned_model.hpp"
#include "camera/words/words.hpp"

namespace changedet::camera {

inline const char* model_name(CameraModel model) {
  constexpr const char* kNames[] = {"cells", "words", "learned"};
  return kNames[static_cast<int>(model)];
}

/// Without `workers`, the model may be given stored visits only, and no photo.
inline std::unique_ptr<PlaceModel> open_model(const Atlas& atlas, const CameraOptions& options = {},
                                              Workers* workers = nullptr) {
  const CameraModel model = atlas.header().model;
  if (model == CameraModel::learned) return make_learned_model(atlas.store(), options, workers);
  return model == CameraModel::cells ? make_cells_model(atlas.store(), options)
                                     : make_words_model(atlas.store(), options.words);
}

}  // namespace changedet::camera
