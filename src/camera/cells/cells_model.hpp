// The cells model as a place model, and what fits its weights.
#pragma once

#include <memory>
#include <string>

#include "camera/models/place_model.hpp"
#include "changedet/camera_options.hpp"
#include "changedet/vision/cells/network.hpp"

namespace changedet::camera {

/// Its weights are those of the file that `options` names, else the map's own, else the built-in.
std::unique_ptr<PlaceModel> make_cells_model(const BlobStore& store, const CameraOptions& options);

/// The built-in weights if `path` is empty. Throws `bad_input`.
cells::Weights read_weights(const std::string& path);

/// The parts of a `cells::Pairing` that training reads.
struct PairCues {
  FloatImage valid, cells, interest;
  FloatImage pixels;  ///< Only for a still camera.
};

/// `visit` is from the model's `learn`.
PairCues cues_of_pair(ByteView visit, const ImageView& photo);

}  // namespace changedet::camera
