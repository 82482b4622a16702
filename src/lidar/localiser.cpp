#include "lidar/localiser.hpp"

#include <algorithm>
#include <utility>

#include "lidar/landmarks.hpp"
#include "lidar/map_planes.hpp"
#include "lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kLeastLandmarks = 30;
constexpr std::size_t kCoarseLandmarks = 700;
constexpr float kLeastOverlap = 0.35F;
constexpr float kLeastShare = 0.5F, kLeastGroundShare = 0.8F;
constexpr float kSuddenDrop = 0.85F;  // Of the usual share: the given pose has jumped.
constexpr double kMaxShiftM = 5, kMaxTurnRad = radians(10);

/// A pose in the map's lattice, and how well the landmarks lie on the map under it.
struct Fit {
  Pose pose;
  float overlap = 0;  ///< The share of landmarks over mapped ground.
  float share = 0;    ///< The share of those that lie on the map.
  float closeness = 0;
  float ground_share = 0;  ///< As `share`, of the landmarks on the ground alone.
};

class Fitter {
 public:
  Fitter(const Landmarks& landmarks, const LocalMap& map, Workers& workers)
      : landmarks_(landmarks),
        map_(map),
        workers_(workers),
        scale_(std::max(1.0F, map.lattice().voxel_size_m() / 0.2F)) {}

  /// From a pose that is within a few decimetres.
  Fit refine(Pose pose) const {
    const auto find = [&](const Vec3f& point, float gate_m) {
      return nearest_plane(map_, point, gate_m);
    };
    for (const float gate_m : {0.45F * scale_, 0.3F * scale_, 0.3F * scale_, 0.3F * scale_}) {
      const Pose before = std::exchange(pose, step(pose, landmarks_.points.size(), gate_m, find));
      const Pose moved = before.inverse() * pose;
      if (norm(moved.translation) + 20 * moved.angle_rad() < 0.05) break;
    }
    return judge(pose);
  }

  /// From poses that may be metres off. A street fits itself when slid along, so each is tried
  /// from several sides.
  Fit search(const std::vector<Pose>& guesses) const {
    const CoarsePlanes planes(map_, workers_);
    const auto find = [&](const Vec3f& point, float gate_m) {
      return planes.nearest(point, gate_m);
    };
    Fit best{guesses.front(), 0, 0, -1};
    for (const Pose& guess : guesses) {
      for (const Vec3d& shift : {Vec3d{}, {1.5, 0, 0}, {-1.5, 0, 0}, {0, 1.5, 0}, {0, -1.5, 0}}) {
        Pose pose{guess.rotation, guess.translation + shift};
        for (const float gate_m : {4.F, 4.F, 3.F, 2.5F, 2.F, 1.5F, 1.2F, 1.F, 0.8F})
          pose = step(pose, kCoarseLandmarks, gate_m, find);
        const Fit fit = refine(pose);
        const Pose moved = guess.inverse() * fit.pose;
        if (norm(moved.translation) > kMaxShiftM || moved.angle_rad() > kMaxTurnRad) continue;
        // Where nothing tells two fits apart, as on a bare field, the given pose stands.
        if (fit.closeness > 1.03F * best.closeness + 1) best = fit;
      }
    }
    return best;
  }

  Fit judge(const Pose& pose) const {
    const std::size_t count = landmarks_.points.size();
    const Posef local_from_sensor = pose.cast<float>();
    const float radius_m = 0.4F * scale_;
    std::vector<float> distances(count, -1);
    workers_.for_each(count, 256, [&](std::size_t i) {
      const Vec3f point = local_from_sensor * landmarks_.points[i];
      if (!map_.covers(map_.lattice().key_of(point))) return;
      const Nearest nearest = nearest_voxel(map_, map_.lattice(), point, radius_m);
      distances[i] = nearest.found ? nearest.distance_m / radius_m : 1;
    });

    // Ground fits almost anywhere, so it counts for little, but enough to carry an empty yard.
    float covered = 0, weights = 0, fitting = 0, closeness = 0, ground = 0, ground_fitting = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (distances[i] < 0) continue;
      const float weight = landmarks_.raised[i] ? 1 : 0.1F;
      covered += 1;
      weights += weight;
      fitting += distances[i] < 1 ? weight : 0;
      closeness += landmarks_.raised[i] ? 1 - square(distances[i]) : 0;
      ground += landmarks_.raised[i] ? 0 : 1;
      ground_fitting += !landmarks_.raised[i] && distances[i] < 1 ? 1 : 0;
    }
    return {pose, covered / static_cast<float>(count), fitting / std::max(weights, 1.0F), closeness,
            ground_fitting / std::max<float>(ground, kLeastLandmarks)};
  }

 private:
  template <class Find>
  Pose step(const Pose& pose, std::size_t most, float gate_m, const Find& find) const {
    const Span<const Vec3f> points(landmarks_.points.data(),
                                   std::min(most, landmarks_.points.size()));
    const Posef local_from_sensor = pose.cast<float>();
    std::vector<std::optional<Plane>> planes(points.size());
    workers_.for_each(points.size(), 128, [&](std::size_t i) {
      planes[i] = find(local_from_sensor * points[i], gate_m);
    });
    return fit_to_planes(points, planes, pose, gate_m / 3);
  }

  const Landmarks& landmarks_;
  const LocalMap& map_;
  Workers& workers_;
  float scale_;
};

}  // namespace

Fix Localiser::take_as_given(const Sweep& sweep, const Pose& world_from_sensor, LocalMap& map,
                             Workers& workers) const {
  focus(map, world_from_sensor, sweep, workers);
  const Posef local_from_sensor = map.lattice().to_local(world_from_sensor);
  const std::vector<Vec3f> points = pick_landmarks(sweep, local_from_sensor).points;
  if (points.size() < kLeastLandmarks) return {FrameStatus::lost, world_from_sensor};
  float covered = 0;
  for (const Vec3f& point : points)
    covered += static_cast<float>(map.covers(map.lattice().key_of(local_from_sensor * point)));
  const bool mapped = covered >= kLeastOverlap * static_cast<float>(points.size());
  return {mapped ? FrameStatus::ok : FrameStatus::unmapped, world_from_sensor};
}

Fix Localiser::locate(const Sweep& sweep, const Pose& world_from_sensor, LocalMap& map,
                      Workers& workers) {
  const Pose given = world_from_sensor.orthonormalised(), predicted = map_from_world_ * given;
  Fix fix = locate_near(predicted, given, sweep, map, workers);
  // The last correction suits poses that drift. If they come from satellites, with a compass that
  // is a little off, it leads ever farther astray between two mapped stretches.
  if (fix.status != FrameStatus::ok &&
      norm(predicted.translation - given.translation) > kMaxShiftM) {
    const Fix afresh = locate_near(given, given, sweep, map, workers);
    if (afresh.status == FrameStatus::ok && !afresh.by_ground_alone) fix = afresh;
  }
  if (fix.status == FrameStatus::ok) map_from_world_ = fix.map_from_sensor * given.inverse();
  focus(map, fix.map_from_sensor, sweep, workers);
  return fix;
}

Fix Localiser::locate_near(const Pose& guess, const Pose& given, const Sweep& sweep, LocalMap& map,
                           Workers& workers) {
  focus(map, guess, sweep, workers);
  const std::optional<float> usual = std::exchange(usual_share_, std::nullopt);
  if (map.tiles().empty()) return {FrameStatus::unmapped, guess};
  const Landmarks landmarks = pick_landmarks(sweep, guess.cast<float>());
  if (landmarks.points.size() < kLeastLandmarks) return {FrameStatus::lost, guess};

  const Fitter fitter(landmarks, map, workers);
  const auto local = [&](const Pose& pose) { return map.lattice().to_local(pose).cast<double>(); };
  Fit fit = usual ? fitter.refine(local(guess)) : fitter.judge(local(guess));
  const bool is_steady = usual && fit.share >= kSuddenDrop * *usual;
  if (!is_steady && fit.overlap > kLeastOverlap / 2) {
    std::vector<Pose> guesses{local(guess)};
    if (norm(guess.translation - given.translation) > 1) guesses.push_back(local(given));
    const Fit found = fitter.search(guesses);
    if (found.closeness >= 0 && (!usual || found.closeness > fit.closeness)) fit = found;
  }
  if (fit.overlap < kLeastOverlap) return {FrameStatus::unmapped, guess};
  const bool by_ground_alone = fit.share < kLeastShare;
  if (by_ground_alone && fit.ground_share < kLeastGroundShare) return {FrameStatus::lost, guess};
  usual_share_ = is_steady ? 0.7F * *usual + 0.3F * fit.share : fit.share;
  return {FrameStatus::ok, map.lattice().to_world(fit.pose).orthonormalised(), by_ground_alone,
          !is_steady};
}

}  // namespace changedet::lidar
