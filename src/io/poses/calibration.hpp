// KITTI's calib.txt.
#pragma once

#include <optional>
#include <string_view>

#include "changedet/core/image_view.hpp"

namespace changedet::io {

struct Calibration {
  Pose camera_from_lidar;  ///< `Tr`: to the rectified camera 0, which KITTI's poses follow.
  std::optional<CalibratedImage> colour_camera;  ///< From `P2`; its image is empty.
};

Calibration parse_calibration(std::string_view text);

}  // namespace changedet::io
