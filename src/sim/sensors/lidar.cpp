#include "sim/sensors/lidar.hpp"

#include <cstddef>

#include "changedet/core/random.hpp"
#include "changedet/voxel/voxel.hpp"
#include "sim/sensors/texture.hpp"
#include "sim/sensors/tracer.hpp"

namespace changedet::sim {
namespace {

struct Ray {
  Vec3f direction;
  int column = 0;  ///< The rays of one column are fired together.
};

/// A raw sweep goes column by column, as it is fired, and an instant one beam by beam.
std::vector<Ray> spinning_rays(const Lidar& lidar, Random& random) {
  const bool raw = lidar.timing.duration_s > 0;
  const double start = raw ? radians(lidar.timing.start_azimuth_deg) : 0;
  const double turn = raw && lidar.timing.clockwise ? -2 * kPi : 2 * kPi;
  std::vector<Vec3f> headings;
  const double phase = random.uniform();
  for (int column = 0; column < lidar.columns; ++column) {
    const double azimuth = start + turn * (column + phase) / lidar.columns;
    headings.push_back(Vec3d{std::cos(azimuth), std::sin(azimuth), 0}.cast<float>());
  }
  std::vector<Ray> rays(headings.size() * lidar.beams);
  const double step_deg = (lidar.highest_deg - lidar.lowest_deg) / std::max(lidar.beams - 1, 1);
  for (int beam = 0; beam < lidar.beams; ++beam) {
    const auto elevation = static_cast<float>(radians(lidar.highest_deg - beam * step_deg));
    const float level = std::cos(elevation), up = std::sin(elevation);
    for (int column = 0; column < lidar.columns; ++column) {
      const Vec3f& heading = headings[column];
      rays[raw ? column * lidar.beams + beam : beam * lidar.columns + column] = {
          {heading.x * level, heading.y * level, up}, column};
    }
  }
  return rays;
}

/// Two prisms that turn against each other at speeds with no common period.
std::vector<Ray> rosette_rays(const Lidar& lidar, Random& random) {
  std::vector<Ray> rays;
  const double deflection = radians(lidar.highest_deg - lidar.lowest_deg) / 4;
  const double first_phase = random.uniform(0, 2 * kPi), second_phase = random.uniform(0, 2 * kPi);
  for (int shot = 0; shot < lidar.columns; ++shot) {
    const double turn = 2 * kPi * shot / lidar.columns;
    const double a = first_phase + 12.157 * turn, b = second_phase - 7.773 * turn;
    for (int beam = 0; beam < lidar.beams; ++beam) {
      const double left = deflection * (std::cos(a) + std::cos(b));
      const double up = deflection * (std::sin(a) + std::sin(b)) + radians(0.4) * beam;
      const Vec3d ray{std::cos(up) * std::cos(left), std::cos(up) * std::sin(left), std::sin(up)};
      rays.push_back({ray.cast<float>(), shot});
    }
  }
  return rays;
}

std::vector<Solid> robot_body(const Lidar& lidar, const Posef& world_from_sensor) {
  if (!lidar.sees_body) return {};
  const Material paint{{230, 190, 40}, 0.5F};
  const auto part = [&](Primitive shape, const Vec3f& foot, const Vec3f& size) {
    return placed(standing(shape, foot, size, paint, Class::other_vehicle), world_from_sensor);
  };
  return {part(Primitive::box, {-0.3F, 0, -0.8F}, {2.8F, 1.4F, 0.45F}),
          part(Primitive::cylinder, {-1.1F, 0.4F, -0.4F}, {0.08F, 0.08F, 0.9F})};
}

/// Returns from the air: drops anywhere near the sensor, and dust in clouds.
class Air {
 public:
  Air(const Weather& weather, Random& random) : weather_(weather) {
    for (int i = 0; i < 3 && weather.dust > 0; ++i) {
      clouds_.push_back(Vec3d{random.uniform(-9, 9), random.uniform(-5, 5), -0.7}.cast<float>());
    }
  }

  float range(const Vec3f& ray, Random& random) const {
    constexpr float kCloudRadiusM = 1.3F;
    double nearest = Box::kHuge;
    if (weather_.rain > 0 && random.uniform() < weather_.rain) {
      nearest = 0.6 - 4 * std::log(1 - random.uniform());
    }
    for (const Vec3f& centre : clouds_) {
      const float along = dot(centre, ray);
      const float chord = square(kCloudRadiusM) - squared_norm(centre) + square(along);
      if (chord <= 0 || along < kCloudRadiusM) continue;
      const double depth = -std::log(1 - random.uniform()) / weather_.dust, half = std::sqrt(chord);
      if (depth < 2 * half) nearest = std::min(nearest, along - half + depth);
    }
    return static_cast<float>(std::min<double>(nearest, Boxf::kHuge));
  }

 private:
  Weather weather_;
  std::vector<Vec3f> clouds_;
};

/// Near enough to a unit normal variate for noise, and much cheaper.
float cheap_normal(Random& random) {
  const std::uint64_t bits = random.next();
  const auto sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return (static_cast<float>(static_cast<int>(sum)) / 0xffff - 2) * 1.732F;
}

/// When a column is fired, and from where.
struct Firing {
  float time_s = 0;
  Posef world_from_sensor;
};

std::vector<Firing> firings_of(const Lidar& lidar, const std::function<Pose(double)>& pose_at) {
  std::vector<Firing> firings(lidar.columns, {0, pose_at(0).cast<float>()});
  const SweepTiming& timing = lidar.timing;
  for (int column = 0; column < lidar.columns && timing.duration_s > 0; ++column) {
    const double time_s = timing.duration_s * (1.0 * column / lidar.columns - timing.pose_phase);
    firings[column] = {static_cast<float>(time_s), pose_at(time_s).cast<float>()};
  }
  return firings;
}

float farthest_firing_m(const std::vector<Firing>& firings, const Vec3f& origin) {
  float farthest = 0;
  for (const Firing& firing : firings) {
    farthest = std::max(farthest, norm(firing.world_from_sensor.translation - origin));
  }
  return farthest;
}

/// The body moves with the sensor, so it is met from the scan's own pose at any moment.
std::optional<Hit> hit_on_body(const std::vector<Solid>& body, const Posef& pose, const Vec3f& ray,
                               float limit) {
  std::optional<Hit> hit;
  for (const Solid& solid : body) {
    const Vec3f direction = pose.rotate(ray);
    if (const auto range = solid.intersect(pose.translation, direction, limit, {})) {
      limit = *range;
      const Vec3f p = pose.translation + direction * limit;
      hit = Hit{limit, p, solid.normal(p), solid.local(p), solid.material, solid.kind};
    }
  }
  return hit;
}

bool is_mirrored(const Hit& hit, const Vec3f& direction, double gloss, Random& random) {
  constexpr float kLevel = 0.999F, kGrazing = 0.3F;
  return gloss > 0 && hit.normal.z > kLevel && -direction.z < kGrazing && random.uniform() < gloss;
}

/// With noise, unless it is lost. `facing` is the cosine of the angle of incidence.
std::optional<Return> measure(const Hit& hit, const Vec3f& ray, float facing, const Lidar& lidar,
                              Random& random) {
  const float echo = hit.material.reflectivity * (0.55F + 0.45F * facing);
  if (random.uniform() < lidar.dropout * (1 + hit.range / (150 * echo + 1))) return std::nullopt;
  const float range = hit.range + static_cast<float>(lidar.range_noise_m) * cheap_normal(random);
  const float intensity = std::clamp(echo * (1 + 0.12F * cheap_normal(random)), 0.F, 1.F);
  const Rgb colour = to_rgb(albedo(hit));
  return Return{ray * range, intensity, colour.b, colour.g, colour.r, 0, hit.kind, hit.thing};
}

std::vector<Return> one_in_each_cube(const std::vector<Return>& points, double size_m) {
  const Lattice lattice(size_m, {});
  VoxelGrid<Return> cubes;
  std::vector<Return> kept;
  for (const Return& point : points) {
    if (cubes.insert(lattice.key_of(point.position)) == kept.size()) kept.push_back(point);
  }
  return kept;
}

}  // namespace

Scan Sweep::scan(bool coloured) const {
  Scan scan{PointView::of(points, offsetof(Return, intensity)), world_from_sensor};
  if (coloured) scan.points.colour_offset = offsetof(Return, blue);
  if (point_times) scan.points.time_offset = offsetof(Return, time_s);
  scan.time_s = time_s;
  return scan;
}

Sweep cast(const Scene& scene, const Lidar& lidar, const Pose& world_from_sensor,
           std::uint64_t seed, const Weather& weather) {
  return cast_moving(
      scene, lidar, [&](double) { return world_from_sensor; }, seed, weather);
}

Sweep cast_moving(const Scene& scene, const Lidar& lidar,
                  const std::function<Pose(double)>& world_from_sensor_at, std::uint64_t seed,
                  const Weather& weather) {
  Random random(seed);
  Sweep sweep{{}, world_from_sensor_at(0), lidar.timing.point_times};
  const Posef pose = sweep.world_from_sensor.cast<float>();
  const std::vector<Firing> firings = firings_of(lidar, world_from_sensor_at);
  const auto max_range_m = static_cast<float>(lidar.max_range_m);
  const Tracer tracer(scene, pose.translation, max_range_m, weather.wind_m, random.next(),
                      farthest_firing_m(firings, pose.translation));
  const std::vector<Solid> body = robot_body(lidar, pose);
  const Air air(weather, random);
  const std::vector<Ray> rays = lidar.pattern == ScanPattern::spinning
                                    ? spinning_rays(lidar, random)
                                    : rosette_rays(lidar, random);
  sweep.points.reserve(
      static_cast<std::size_t>(static_cast<double>(rays.size()) * lidar.ray_share));
  for (const auto& [ray, column] : rays) {
    if (lidar.ray_share < 1 && random.uniform() >= lidar.ray_share) continue;
    const auto& [time_s, from] = firings[column];
    const Vec3f direction = from.rotate(ray);
    std::optional<Hit> hit = tracer.trace(from.translation, direction);
    if (hit && is_mirrored(*hit, direction, weather.gloss, random))
      hit = tracer.trace_mirrored(*hit, direction);
    if (auto own = hit_on_body(body, pose, ray, hit ? hit->range : max_range_m)) hit = own;
    std::optional<Return> point;
    if (const float range = air.range(ray, random); range < (hit ? hit->range : max_range_m)) {
      point = Return{ray * range, 0.02F, 150, 150, 150, 0, Class::outlier};
    } else if (hit) {
      point = measure(*hit, ray, std::abs(dot(hit->normal, direction)), lidar, random);
    }
    if (point) sweep.points.emplace_back(*point).time_s = time_s;
  }
  if (lidar.thinning_m > 0) sweep.points = one_in_each_cube(sweep.points, lidar.thinning_m);
  return sweep;
}

}  // namespace changedet::sim
