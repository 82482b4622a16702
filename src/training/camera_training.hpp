// Fits the weights of a camera model to cases: folders of labelled pairs of photos.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "changedet/options.hpp"
#include "training/host.hpp"

namespace changedet::training {

/// `networks` is all that the model judges a cell by. Only `learned` has general words.
enum class CameraPart { networks, confidence, general_words };

struct CameraTrainingResult {
  std::string weights;                                        ///< The weights file's content.
  std::vector<std::pair<std::string, std::size_t>> examples;  ///< For each part that was fitted.
};

/// `model` is `cells` or `learned`, and there is at least one case. Throws `bad_input`.
CameraTrainingResult train_camera(CameraModel model, CameraPart part,
                                  const std::vector<std::filesystem::path>& cases,
                                  const Options& options, const Host& host);

}  // namespace changedet::training
