// What a surface is, and how it looks to a lidar and a camera.
#pragma once

#include <cstdint>

#include "changedet/core/point_view.hpp"

namespace changedet::sim {

/// SemanticKITTI's class numbers.
enum class Class : std::uint16_t {
  nothing = 0,
  outlier = 1,  ///< Rain and dust.
  car = 10,
  other_vehicle = 20,  ///< The robot's own body.
  person = 30,
  road = 40,
  sidewalk = 48,
  building = 50,
  fence = 51,
  vegetation = 70,
  trunk = 71,
  terrain = 72,
  pole = 80,
  traffic_sign = 81,
  other_object = 99,
  moving_car = 252,
  moving_person = 254,
};

enum class Pattern { plain, mottled, planks, stripes, facade, leaves };

struct Material {
  Rgb colour{128, 128, 128};
  float reflectivity = 0.3F;  ///< At the lidar's wavelength, 0..1.
  Pattern pattern = Pattern::plain;
  float leaf_share = 0;  ///< Above 0, the solid is foliage with leaves in this share of its volume.
};

}  // namespace changedet::sim
