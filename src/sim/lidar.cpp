#include "sim/lidar.hpp"

#include <cstddef>

#include "changedet/core/random.hpp"
#include "sim/texture.hpp"
#include "sim/tracer.hpp"

namespace changedet::sim {
namespace {

std::vector<Vec3f> spinning_rays(const Lidar& lidar, Random& random) {
  std::vector<Vec3f> rays, headings;
  const double phase = random.uniform();
  for (int column = 0; column < lidar.columns; ++column) {
    const double azimuth = 2 * kPi * (column + phase) / lidar.columns;
    headings.push_back(Vec3d{std::cos(azimuth), std::sin(azimuth), 0}.cast<float>());
  }
  const double step_deg = (lidar.highest_deg - lidar.lowest_deg) / std::max(lidar.beams - 1, 1);
  for (int beam = 0; beam < lidar.beams; ++beam) {
    const auto elevation = static_cast<float>(radians(lidar.highest_deg - beam * step_deg));
    const float level = std::cos(elevation), up = std::sin(elevation);
    for (const Vec3f& heading : headings)
      rays.push_back({heading.x * level, heading.y * level, up});
  }
  return rays;
}

/// Two prisms that turn against each other at speeds with no common period.
std::vector<Vec3f> rosette_rays(const Lidar& lidar, Random& random) {
  std::vector<Vec3f> rays;
  const double deflection = radians(lidar.highest_deg - lidar.lowest_deg) / 4;
  const double first_phase = random.uniform(0, 2 * kPi), second_phase = random.uniform(0, 2 * kPi);
  for (int shot = 0; shot < lidar.columns; ++shot) {
    const double turn = 2 * kPi * shot / lidar.columns;
    const double a = first_phase + 12.157 * turn, b = second_phase - 7.773 * turn;
    for (int beam = 0; beam < lidar.beams; ++beam) {
      const double left = deflection * (std::cos(a) + std::cos(b));
      const double up = deflection * (std::sin(a) + std::sin(b)) + radians(0.4) * beam;
      const Vec3d ray{std::cos(up) * std::cos(left), std::cos(up) * std::sin(left), std::sin(up)};
      rays.push_back(ray.cast<float>());
    }
  }
  return rays;
}

std::vector<Solid> robot_body(const Lidar& lidar, const Posef& world_from_sensor) {
  if (!lidar.sees_body) return {};
  const Material paint{{230, 190, 40}, 0.5F};
  const auto part = [&](Shape shape, const Vec3f& foot, const Vec3f& size) {
    return placed(standing(shape, foot, size, paint, Class::other_vehicle), world_from_sensor);
  };
  return {part(Shape::box, {-0.3F, 0, -0.8F}, {2.8F, 1.4F, 0.45F}),
          part(Shape::cylinder, {-1.1F, 0.4F, -0.4F}, {0.08F, 0.08F, 0.9F})};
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
float jitter(Random& random) {
  const std::uint64_t bits = random.next();
  const auto sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return (static_cast<float>(static_cast<int>(sum)) / 0xffff - 2) * 1.732F;
}

}  // namespace

Scan Sweep::scan(bool coloured) const {
  PointView view = PointView::of(points, offsetof(Return, intensity));
  if (coloured) view.colour_offset = offsetof(Return, blue);
  return {view, world_from_sensor};
}

Sweep cast(const Scene& scene, const Lidar& lidar, const Pose& world_from_sensor,
           std::uint64_t seed, const Weather& weather) {
  Random random(seed);
  const Posef pose = world_from_sensor.cast<float>();
  const auto max_range_m = static_cast<float>(lidar.max_range_m);
  const Tracer tracer(scene, pose.translation, max_range_m, weather.wind_m, random.next(),
                      robot_body(lidar, pose));
  const Air air(weather, random);
  const std::vector<Vec3f> rays = lidar.pattern == ScanPattern::spinning
                                      ? spinning_rays(lidar, random)
                                      : rosette_rays(lidar, random);
  Sweep sweep{{}, world_from_sensor};
  sweep.points.reserve(rays.size());
  for (const Vec3f& ray : rays) {
    const Vec3f direction = pose.rotate(ray);
    const std::optional<Hit> hit = tracer.trace(direction);
    if (const float range = air.range(ray, random); range < (hit ? hit->range : max_range_m)) {
      sweep.points.push_back({ray * range, 0.02F, 150, 150, 150, 0, Class::outlier});
      continue;
    }
    if (!hit) continue;
    const float facing = std::abs(dot(hit->normal, direction));
    const float echo = hit->material.reflectivity * (0.55F + 0.45F * facing);
    if (random.uniform() < lidar.dropout * (1 + hit->range / (150 * echo + 1))) continue;
    const float range = hit->range + static_cast<float>(lidar.range_noise_m) * jitter(random);
    const float intensity = std::clamp(echo * (1 + 0.12F * jitter(random)), 0.F, 1.F);
    const Rgb colour = to_rgb(albedo(*hit));
    sweep.points.push_back(
        {ray * range, intensity, colour.b, colour.g, colour.r, 0, hit->kind, hit->thing});
  }
  return sweep;
}

}  // namespace changedet::sim
