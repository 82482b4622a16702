// The cells model as a place model, and what fits its weights.
#pragma once

#include <memory>
#include <string>

#include "camera/place_model.hpp"
#include "changedet/camera_options.hpp"
#include "changedet/vision/cells/examples.hpp"
#include "changedet/vision/cells/network.hpp"

namespace changedet::camera {

/// Its weights are those of the file that `options` names, else the map's own, else the built-in.
std::unique_ptr<PlaceModel> make_cells_model(const BlobStore& store, const CameraOptions& options);

/// The built-in weights if `path` is empty. Throws `bad_input`.
cells::Weights read_weights(const std::string& path);

/// What a labelled pair teaches each kind of network.
struct Lessons {
  std::vector<cells::Example> cells;
  std::vector<cells::Example> pixels;  ///< Only from pairs of a still camera.
};

/// `visit` is from the model's `learn`. `truth` is grey8 of any size, stretched over the photo: 0
/// where nothing changed, 128 where that is unknown, and any other value on a change.
Lessons study_pair(ByteView visit, const ImageView& photo, const ImageView& truth,
                   std::uint64_t seed);

}  // namespace changedet::camera
