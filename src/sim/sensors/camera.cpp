#include "sim/sensors/camera.hpp"

#include "changedet/core/random.hpp"
#include "sim/sensors/texture.hpp"
#include "sim/sensors/tracer.hpp"

namespace changedet::sim {
namespace {

constexpr float kSightM = 120;

/// The sun's rays are parallel, so solids are binned by where their shadows fall on one plane.
class Shadows {
 public:
  Shadows(const Tracer& tracer, const Vec3f& centre, const Vec3f& to_sun)
      : centre_(centre), to_sun_(to_sun), cells_(kSide * kSide) {
    for (const Tracer::Target& target : tracer.targets()) {
      const auto [low, high] = target.solid.bounds();
      Box3<int> shadow;
      for (const float z : {low.z, high.z}) {
        shadow.extend(cell_of({low.x, low.y, z}));
        shadow.extend(cell_of({high.x, high.y, z}));
      }
      for (int y = shadow.min.y; y <= shadow.max.y; ++y) {
        for (int x = shadow.min.x; x <= shadow.max.x; ++x) cells_[y * kSide + x].push_back(&target);
      }
    }
  }

  bool cover(const Vec3f& point) const {
    const Vec3i cell = cell_of(point);
    const auto& casters = cells_[cell.y * kSide + cell.x];
    return std::any_of(casters.begin(), casters.end(), [&](const Tracer::Target* target) {
      return target->solid.intersect(point, to_sun_, kSightM, target->sway).has_value();
    });
  }

 private:
  static constexpr int kSide = 128;
  static constexpr float kCellM = 1.5F;

  Vec3i cell_of(const Vec3f& point) const {
    const Vec3f p = point - centre_, fallen = (p - to_sun_ * (p.z / to_sun_.z)) / kCellM;
    const auto index = [](float v) { return std::clamp<float>(v + kSide / 2.F, 0, kSide - 1); };
    return Vec3f{index(fallen.x), index(fallen.y), 0}.cast<int>();
  }

  Vec3f centre_, to_sun_;
  std::vector<std::vector<const Tracer::Target*>> cells_;
};

Vec3f sun_direction(const Lighting& lighting) {
  const double around = radians(lighting.sun_azimuth_deg);
  const double up = radians(std::max(lighting.sun_elevation_deg, 1.0));
  return Vec3d{std::cos(around) * std::cos(up), std::sin(around) * std::cos(up), std::sin(up)}
      .cast<float>();
}

Vec3f sky(const Vec3f& direction, const Lighting& lighting) {
  const float up = std::max(direction.z, 0.F), sunshine = lighting.sunshine;
  const Vec3f overhead = direction * (1.5F / (up + 0.2F));
  const float cloud =
      smooth_noise({overhead.x, overhead.y, static_cast<float>(lighting.sun_azimuth_deg)});
  const float blue = std::clamp(4 * (sunshine - cloud), 0.F, 1.F) * std::min(3 * up, 1.F);
  return mixed({208, 215, 224}, {112, 158, 222}, blue);
}

Vec3f in_season(const Hit& hit, const Lighting& lighting) {
  Vec3f colour = albedo(hit);
  if (hit.material.pattern == Pattern::leaves) {
    colour = mixed(colour, Vec3f{1.35F, 0.9F, 0.42F} * colour.y, lighting.autumn);
  }
  const double cover = hit.kind == Class::road ? lighting.snow / 2 : lighting.snow;
  const bool snowy = cover > 0 && hit.normal.z > 0.75F && smooth_noise(hit.point * 0.8F) < cover;
  return snowy ? mixed(colour, {240, 243, 250}, 0.9F) : colour;
}

Vec3f shade(const Hit& hit, const Lighting& lighting, const Vec3f& to_sun, const Shadows& shadows) {
  const float sunshine = lighting.sunshine;
  float direct = sunshine * std::max(dot(hit.normal, to_sun), 0.F);
  if (direct > 0 && shadows.cover(hit.point + hit.normal * 0.03F)) direct = 0;
  const float ambient = (1 - 0.4F * sunshine) * (0.85F + 0.15F * hit.normal.z);
  const Vec3f lit = in_season(hit, lighting) * (ambient + 0.75F * direct);
  return mixed(lit, {208, 215, 224}, square(hit.range / kSightM));
}

/// A lens's blur, which also hides that each pixel is one ray; then exposure and sensor noise.
Image develop(const std::vector<Vec3f>& light, int width, int height, float exposure,
              Random& random) {
  Image image{width, height, PixelFormat::rgb8, {}};
  image.bytes.reserve(light.size() * 3);
  const auto at = [&](int x, int y) {
    return light[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Vec3f around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
      const auto noise = static_cast<float>(random.uniform(-2.5, 2.5));
      const Rgb rgb = to_rgb((at(x, y) / 2 + around / 8) * exposure + Vec3f{noise, noise, noise});
      for (const std::uint8_t sample : {rgb.r, rgb.g, rgb.b}) image.bytes.push_back(sample);
    }
  }
  return image;
}

}  // namespace

Pinhole Camera::intrinsics() const {
  const double focal = width / 2.0 / std::tan(radians(field_of_view_deg) / 2);
  return {focal, focal, (width - 1) / 2.0, (height - 1) / 2.0};
}

Picture render(const Scene& scene, const Camera& camera, const Pose& world_from_camera,
               std::uint64_t seed, const Lighting& lighting, double wind_m) {
  Random random(seed);
  const Posef pose = world_from_camera.cast<float>();
  const Tracer tracer(scene, pose.translation, kSightM, wind_m, random.next());
  const Vec3f to_sun = sun_direction(lighting);
  const Shadows shadows(tracer, pose.translation, to_sun);
  const Pinhole lens = camera.intrinsics();

  Picture picture;
  std::vector<Vec3f> light;
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x) {
      const Vec3f ray = Vec3d{(x - lens.cx) / lens.fx, (y - lens.cy) / lens.fy, 1}.cast<float>();
      const Vec3f direction = pose.rotate(ray / norm(ray));
      const std::optional<Hit> hit = tracer.trace(direction);
      light.push_back(hit ? shade(*hit, lighting, to_sun, shadows) : sky(direction, lighting));
      picture.things.push_back(hit ? hit->thing : 0);
      picture.classes.push_back(hit ? hit->kind : Class::nothing);
    }
  }
  picture.image = develop(light, camera.width, camera.height, lighting.exposure, random);
  picture.world_from_camera = world_from_camera;
  return picture;
}

}  // namespace changedet::sim
