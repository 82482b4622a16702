// What a robot hands over for each moment of a drive. Both borrow their data for the call.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "changedet/core/image_view.hpp"
#include "changedet/core/point_view.hpp"
#include "changedet/core/pose.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

/// Is told the share of some long work that is done, from 0 to 1.
using OnProgress = std::function<void(double)>;

struct Scan {
  PointView points;        ///< In the sensor's frame, in metres.
  Pose world_from_sensor;  ///< All of a drive's poses share one world, whichever way is up.
  Span<const CalibratedImage> images{};  ///< To colour the points: any cameras and exposures.
  std::uint32_t lidar = 0;               ///< Which of the robot's lidars took the scan.
  std::optional<double> time_s{};        ///< On any clock, such as Unix time.
  /// The points are a merged cloud, as a survey gives it, and the pose says only where its frame
  /// lies. It has no rays, so less can be told from it.
  bool merged = false;
  OnProgress on_progress{};  ///< For a merged cloud. It is called on the caller's thread.
};

struct Photo {
  ImageView image;
  std::optional<Pose> world_from_camera{};  ///< Without it, the place is recognised by sight.
  std::optional<double> time_s{};           ///< On any clock, such as Unix time.
};

}  // namespace changedet
