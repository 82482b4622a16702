// Simulated lidars.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "changedet/core/frames.hpp"
#include "sim/world/scene.hpp"

namespace changedet::sim {

enum class ScanPattern { spinning, rosette };

/// With a duration, sweeps are raw: each return is in the frame that the sensor had at its own
/// moment, and they come in the order of firing. Without, a sweep is taken in an instant.
struct SweepTiming {
  double duration_s = 0;
  bool point_times = false;  ///< Whether the scan tells each point's time.
  double pose_phase = 0;  ///< The moment of the scan's pose: 0 at the sweep's start, 1 at its end.
  bool clockwise = true;  ///< Seen from above.
  double start_azimuth_deg = 180;
};

struct Lidar {
  ScanPattern pattern = ScanPattern::spinning;
  int beams = 32, columns = 1080;  ///< A rosette casts as many rays as their product.
  double lowest_deg = -30, highest_deg = 10;
  double mount_height_m = 1.8;
  double max_range_m = 80;
  double range_noise_m = 0.015;
  double dropout = 0.02;   ///< The share of returns that are lost; more on dark, grazing surfaces.
  bool sees_body = false;  ///< Whether the robot's own deck and mast are in view.
  SweepTiming timing{};

  // Two ways to thin a scan. The first also makes it cheaper to simulate.
  double ray_share = 1;   ///< Of the rays, which are picked at random for each scan.
  double thinning_m = 0;  ///< Above 0, only the first return in each cube of this size is kept.

  static Lidar beams16() { return {ScanPattern::spinning, 16, 1800, -15, 15, 1.0}; }
  static Lidar beams32() { return {}; }
  static Lidar beams64() { return {ScanPattern::spinning, 64, 2000, -24.8, 2, 1.73}; }
  /// Looks ahead through a 70 degree cone, and never repeats its pattern.
  static Lidar rosette() { return {ScanPattern::rosette, 6, 4000, -35, 35, 1.2}; }
  /// Looks down from a drone, and sees roofs but few walls.
  static Lidar aerial() { return {ScanPattern::spinning, 64, 400, -88, -66, 50}; }

  Pose vehicle_from_sensor() const { return Pose::from_translation({0, 0, mount_height_m}); }
};

struct Weather {
  double wind_m = 0.02;  ///< How far foliage sways.
  double rain = 0;       ///< The share of rays that return from a drop, mostly close by.
  double dust = 0;       ///< The same inside a few drifting clouds, for each metre of cloud.
  double gloss = 0;      ///< The share of the rays that graze a floor which it mirrors.
};

struct Return {
  Vec3f position;  ///< In the sensor's frame.
  float intensity = 0;
  std::uint8_t blue = 0, green = 0, red = 0, padding = 0;
  Class kind = Class::nothing;
  ThingId thing = 0;
  float time_s = 0;  ///< After the moment of the pose.
};

struct Sweep {
  std::vector<Return> points;
  Pose world_from_sensor;
  bool point_times = false;        ///< Whether `scan` passes them on.
  std::optional<double> time_s{};  ///< Of the pose. Raw sweeps of a drive have it.

  /// With intensity and, on request, colour. It borrows `points`.
  Scan scan(bool coloured = false) const;
};

/// `seed` picks the noise, the gusts and the phase of the pattern: give each scan its own.
Sweep cast(const Scene& scene, const Lidar& lidar, const Pose& world_from_sensor,
           std::uint64_t seed, const Weather& weather = {});

/// The same from a moving sensor, whose pose is asked for at times about that of the scan, 0.
Sweep cast_moving(const Scene& scene, const Lidar& lidar,
                  const std::function<Pose(double time_s)>& world_from_sensor_at,
                  std::uint64_t seed, const Weather& weather = {});

}  // namespace changedet::sim
