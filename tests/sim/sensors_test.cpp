#include <set>

#include "changedet/core/random.hpp"
#include "sim/sensors/camera.hpp"
#include "sim/sensors/lidar.hpp"
#include "sim/sensors/tracer.hpp"
#include "sim/sites/props.hpp"
#include "sim/sites/street.hpp"
#include "support/catch.hpp"

namespace changedet::sim {
namespace {

Lidar exact_lidar() {
  Lidar lidar;
  lidar.columns = 360;
  lidar.range_noise_m = lidar.dropout = 0;
  return lidar;
}

std::size_t count_of(const Sweep& sweep, Class kind) {
  return std::count_if(sweep.points.begin(), sweep.points.end(),
                       [&](const Return& point) { return point.kind == kind; });
}

TEST_CASE("rays meet each shape where geometry says") {
  const auto range = [](Primitive shape, const Vec3f& origin, const Vec3f& direction) {
    return standing(shape, {}, {2, 2, 2}, {}).intersect(origin, direction, 100, {}).value_or(-1);
  };
  CHECK(range(Primitive::box, {-5, 0.6F, 1}, {1, 0, 0}) == Approx(4));
  CHECK(range(Primitive::cylinder, {-5, 0.6F, 1}, {1, 0, 0}) == Approx(4.2));
  CHECK(range(Primitive::cylinder, {0.5F, 0, 5}, {0, 0, -1}) == Approx(3));
  CHECK(range(Primitive::ellipsoid, {-5, 0, 1.8F}, {1, 0, 0}) == Approx(4.4));
  CHECK(range(Primitive::cone, {-5, 0, 1}, {1, 0, 0}) == Approx(4.5));
  CHECK(range(Primitive::cone, {0.25F, 0, 5}, {0, 0, -1}) == Approx(3.5));
  CHECK(range(Primitive::cone, {0.25F, 0, -2}, {0, 0, 1}) == Approx(2));
  CHECK(range(Primitive::cone, {-5, 0.6F, 1}, {1, 0, 0}) == -1);
  CHECK(range(Primitive::box, {5, 0, 1}, {1, 0, 0}) == -1);
}

TEST_CASE("binning by bearing finds what trying every solid finds") {
  const Scene scene = make_street(3, 20, Terrain::flat());
  const Vec3f origin{10, 1, 1.5F};
  const Tracer tracer(scene, origin, 60, 0.2F, 1);
  Random random(1);
  int hits = 0, wrong = 0;
  for (int i = 0; i < 1500; ++i) {
    const auto ray = Vec3d{random.normal(), random.normal(), random.uniform(0, 0.4)}.cast<float>();
    const Vec3f direction = ray / norm(ray);
    float nearest = 60;
    for (const Tracer::Target& target : tracer.targets()) {
      nearest = target.solid.intersect(origin, direction, nearest, target.sway).value_or(nearest);
    }
    const std::optional<Hit> hit = tracer.trace(direction);
    hits += hit.has_value();
    wrong += std::abs((hit ? hit->range : 60) - nearest) > 0.1F;  // A leaf's thickness.
  }
  CHECK(hits > 300);
  CHECK(wrong == 0);
}

TEST_CASE("ground returns lie on rough, sloping ground") {
  const Scene scene({1, 0.15, 0.1, 6}, 5);
  const Lidar lidar = exact_lidar();
  const Pose pose = scene.vehicle_pose(7, 0, 1) * lidar.vehicle_from_sensor();
  const Sweep sweep = cast(scene, lidar, pose, 0);
  std::size_t off = 0;
  for (const Return& point : sweep.points) {
    const Vec3d p = pose * point.position.cast<double>();
    off += std::abs(p.z - scene.ground().height(p.x, p.y)) > 0.03;
  }
  CHECK(pose.is_rigid());
  CHECK(count_of(sweep, Class::road) > 1000);
  CHECK(count_of(sweep, Class::terrain) > 1000);
  CHECK(off < sweep.points.size() / 200);
}

TEST_CASE("every prop is seen, inside its box, until it is removed") {
  const Lidar lidar = exact_lidar();
  for (int prop = 0; prop < kProps; ++prop) {
    Scene scene;
    const ThingId id = scene.add(make_prop(static_cast<Prop>(prop), 7), 5, 1, 1);
    const Box box = scene.bounds(id).grown(0.05);
    const Pose pose = lidar.vehicle_from_sensor();
    int inside = 0, outside = 0;
    for (const Return& point : cast(scene, lidar, pose, 0).points) {
      if (point.thing == id)
        ++(box.contains(pose * point.position.cast<double>()) ? inside : outside);
    }
    INFO(scene.things().at(id).thing.name);
    CHECK(inside >= 5);
    CHECK(outside == 0);
    scene.remove(id);
    const Sweep bare = cast(scene, lidar, pose, 0);
    CHECK(count_of(bare, Class::terrain) == bare.points.size());
  }
}

TEST_CASE("foliage lets some rays through") {
  Scene scene;
  scene.add(make_block({1, 6, 4}, 0, {{}, 0.4F, Pattern::leaves, 0.1F}), 4, 0);
  const ThingId wall = scene.add(make_block({0.2F, 2, 2}), 6, 0);
  const auto on_wall = [&] {
    const Sweep sweep = cast(scene, exact_lidar(), exact_lidar().vehicle_from_sensor(), 0);
    return std::count_if(sweep.points.begin(), sweep.points.end(),
                         [&](const Return& point) { return point.thing == wall; });
  };
  const auto screened = on_wall();
  scene.remove(1);
  CHECK(screened > on_wall() / 10);
  CHECK(screened < on_wall() * 2 / 3);
}

TEST_CASE("rain, dust and the robot's body are returned only when asked for") {
  const Scene scene;
  Lidar lidar = exact_lidar();
  const Pose pose = lidar.vehicle_from_sensor();
  CHECK(count_of(cast(scene, lidar, pose, 1, {0, 0.02, 0}), Class::outlier) > 60);
  CHECK(count_of(cast(scene, lidar, pose, 1, {0, 0, 0.5}), Class::outlier) > 60);
  CHECK(count_of(cast(scene, lidar, pose, 1), Class::outlier) == 0);
  CHECK(count_of(cast(scene, lidar, pose, 1), Class::other_vehicle) == 0);
  lidar.sees_body = true;
  CHECK(count_of(cast(scene, lidar, pose, 1), Class::other_vehicle) > 100);
}

TEST_CASE("a rosette fills its view as scans add up") {
  Scene scene;
  scene.add(make_block({1, 40, 20}), 8, 0);
  Lidar lidar = Lidar::rosette();
  lidar.beams = 1;
  lidar.columns = 2000;
  std::set<std::pair<int, int>> cells;
  std::vector<std::size_t> covered;
  for (int seed = 0; seed < 4; ++seed) {
    for (const Return& point : cast(scene, lidar, lidar.vehicle_from_sensor(), seed).points) {
      cells.emplace(point.position.y * 10, point.position.z * 10);
    }
    covered.push_back(cells.size());
  }
  CHECK(covered.back() > 2 * covered.front());
}

TEST_CASE("a picture shows a thing where the pinhole projects it, in its colour") {
  Scene scene;
  const ThingId id = scene.add(make_block({0.5F, 0.5F, 0.5F}, 2, {{200, 20, 20}}), 6, 2);
  const Camera camera{160, 90};
  const Pose pose = camera.vehicle_from_camera();
  const Vec3d p = pose.inverse() * scene.bounds(id).centre();
  const Pinhole k = camera.intrinsics();
  const int x = k.cx + k.fx * p.x / p.z, y = k.cy + k.fy * p.y / p.z, pixel = y * camera.width + x;
  CHECK((x < 80 && y < 45));

  const Picture red = render(scene, camera, pose, 0), dim = render(scene, camera, pose, 0, {0.5});
  CHECK(red.things[pixel] == id);
  CHECK(red.things[pixel + 12] == 0);
  CHECK(red.image.bytes[3 * pixel] > 4 * red.image.bytes[3 * pixel + 2]);
  CHECK(dim.image.bytes[3 * pixel] == Approx(red.image.bytes[3 * pixel] / 2.0).margin(3));
  scene.recolour(id, {20, 20, 200});
  const Picture blue = render(scene, camera, pose, 0);
  CHECK(blue.image.bytes[3 * pixel + 2] > 4 * blue.image.bytes[3 * pixel]);
}

TEST_CASE("a glossy floor mirrors its share of grazing rays, which show a wall below the floor") {
  constexpr float kHeightM = 1, kWallM = 12;
  Scene scene;
  scene.add(make_block({1, 60, 20}), kWallM + 0.5, 0);
  const auto count_images = [&](double gloss) {
    Weather weather;
    weather.gloss = gloss;
    const Pose pose = Pose::from_translation({0, 0, kHeightM});
    int images = 0, off_wall = 0, steep = 0;
    for (const Return& point : cast(scene, exact_lidar(), pose, 0, weather).points) {
      if (point.position.z > -kHeightM - 0.05F) continue;
      ++images;
      // An upright wall's mirror image lies in its own plane.
      off_wall += std::abs(point.position.x - kWallM) > 0.01F;
      steep += -point.position.z / norm(point.position) > std::sin(radians(20));
    }
    CHECK(off_wall == 0);
    CHECK(steep == 0);
    return images;
  };
  CHECK(count_images(0) == 0);
  const int all = count_images(1);
  CHECK(all > 500);
  CHECK(count_images(0.3) == Approx(0.3 * all).epsilon(0.15));
}

}  // namespace
}  // namespace changedet::sim
