// A simulated camera.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/core/frames.hpp"
#include "sim/world/scene.hpp"

namespace changedet::sim {

struct Camera {
  int width = 640, height = 288;
  double field_of_view_deg = 80;  ///< From side to side.
  double mount_height_m = 1.5;

  Pinhole intrinsics() const;
  /// It looks ahead, along its own z, with x to the right and y down.
  Pose vehicle_from_camera() const {
    return {{{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}}, {0, 0, mount_height_m}};
  }
};

struct Lighting {
  double exposure = 1;
  double sun_azimuth_deg = 130, sun_elevation_deg = 50;
  double sunshine = 0.6;  ///< From 0, overcast and without shadows, to 1.
  double autumn = 0;      ///< How far leaves and grass have turned brown, 0..1.
  double snow = 0;        ///< About the share of upward faces under snow, 0..1.
};

struct Picture {
  Image image;                  ///< rgb8
  std::vector<ThingId> things;  ///< For each pixel.
  std::vector<Class> classes;
  Pose world_from_camera;

  /// It borrows `image`.
  Photo photo() const { return {image.view(), world_from_camera}; }
};

/// `seed` picks the noise and the gusts.
Picture render(const Scene& scene, const Camera& camera, const Pose& world_from_camera,
               std::uint64_t seed, const Lighting& lighting = {}, double wind_m = 0.02);

}  // namespace changedet::sim
