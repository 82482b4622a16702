#include <sstream>

#include "changedet/core/random.hpp"
#include "io/clouds/cloud.hpp"
#include "report/made_up.hpp"
#include "report/views/close_ups.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

constexpr Vec3d kUtm{500'000.25, 5'400'000.75, 100};

/// Reads a mask as a map server does: the origin is the lower left corner of the image.
struct KeepOut {
  explicit KeepOut(const TempDir& folder) {
    const std::string yaml = load(folder / "keepout.yaml");
    CHECK(yaml.find("image: keepout.pgm\nmode: trinary\n") == 0);
    cell_m = std::stod(yaml.substr(yaml.find("resolution:") + 11));
    x0 = std::stod(yaml.substr(yaml.find('[') + 1));
    y0 = std::stod(yaml.substr(yaml.find(',') + 1));
    pgm = load(folder / "keepout.pgm");
    std::istringstream header(pgm.substr(0, 40));
    std::string magic;
    int white = 0;
    header >> magic >> width >> height >> white;
    pgm.erase(0, static_cast<std::size_t>(header.tellg()) + 1);
    REQUIRE((magic == "P5" && white == 255 && static_cast<long>(pgm.size()) == width * height));
  }

  bool blocks(const Vec3d& p) const {
    const long x = std::floor((p.x - x0) / cell_m), y = std::floor((p.y - y0) / cell_m);
    return x >= 0 && y >= 0 && x < width && y < height && pgm[(height - 1 - y) * width + x] == 0;
  }

  double cell_m = 0, x0 = 0, y0 = 0;
  long width = 0, height = 0;
  std::string pgm;
};

void export_drive(const TempDir& folder, const Exports& exports,
                  const std::vector<Change>& changes) {
  report::ResultWriter writer(folder.path(), made_up_map(), exports);
  add_scan(writer, "first", kUtm);
  add_scan(writer, "standing", kUtm);
  add_scan(writer, "lost", kUtm + Vec3d{50, 0, 0}, FrameStatus::lost);
  finish(writer, changes);
}

TEST_CASE("the cloud holds each surface once, at full precision, and what is gone") {
  const TempDir folder;
  const std::vector<Change> changes{change_at(1, kUtm + Vec3d{4, 2, 0.5}),
                                    change_at(2, kUtm, ChangeKind::disappeared)};
  export_drive(folder, {PlyColours::states}, changes);
  const io::Cloud cloud = io::read_cloud(folder / "cloud.ply");
  REQUIRE(cloud.points.size() == 2 + 5);
  const io::CloudPoint &same = cloud.points[0], &come = cloud.points[1], &gone = cloud.points[2];
  CHECK(norm(cloud.origin + come.position.cast<double>() - changes[0].box.centre()) < 1e-3);
  CHECK(same.red == same.blue);
  CHECK(come.red > 2 * come.blue);
  CHECK(gone.blue > 2 * gone.red);

  export_drive(folder, {PlyColours::segments}, changes);
  const auto segments = io::read_cloud(folder / "cloud.ply").points;
  CHECK(segments[1].red != segments[2].red);
  CHECK(segments[2].red == segments[6].red);

  export_drive(folder, {}, changes);
  CHECK_FALSE(std::filesystem::exists(folder / "cloud.ply"));
}

TEST_CASE("the keep-out mask covers the changes' footprints and no more") {
  const TempDir folder;
  const Vec3d other = kUtm + Vec3d{-7, 3, 0};
  export_drive(folder, {PlyColours::none, true}, {change_at(1, kUtm), change_at(2, other)});
  const KeepOut mask(folder);
  for (const Vec3d& centre : {kUtm, other}) {
    for (const Vec3d& way : {Vec3d{1, 0, 0}, Vec3d{-1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, -1, 0}}) {
      CHECK(mask.blocks(centre + way * 0.49));
      CHECK_FALSE(mask.blocks(centre + way * 0.57));
    }
  }
  CHECK_FALSE(mask.blocks({kUtm.x, other.y, 0}));
}

TEST_CASE("the keep-out mask follows a slanted or hollow footprint to within a cell") {
  const TempDir folder;
  Change change = fence_from(1, {});
  if (GENERATE(false, true)) change.footprint = {{0, 0}, {9, 1}, {8, 7}, {5.02, 2}, {1, 6}};
  export_drive(folder, {PlyColours::none, true}, {change});
  const KeepOut mask(folder);
  const Polygon footprint{{change.footprint}};
  Random random(1);
  int inside = 0, missed = 0, needless = 0;
  for (int i = 0; i < 20'000; ++i) {
    const Vec3d at{random.uniform(-1, 10), random.uniform(-1, 8), 0};
    inside += footprint.contains(at);
    missed += footprint.contains(at) && !mask.blocks(at);
    bool is_near = !mask.blocks(at);
    for (int k = 0; k < 17 * 17 && !is_near; ++k) {
      is_near = footprint.contains(at + Vec3i{k % 17 - 8, k / 17 - 8, 0}.cast<double>() * 0.01);
    }
    needless += !is_near;
  }
  CHECK(inside > 500);
  CHECK(missed == 0);
  CHECK(needless == 0);
}

TEST_CASE("the keep-out mask keeps what was not seen, and frees what is resolved") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map(), {PlyColours::none, true});
  add_scan(writer, "a", {});
  add_scan(writer, "b", {1, 0, 0});
  writer.finish(later_patrol());
  const KeepOut mask(folder);
  CHECK((mask.blocks({-4, 0, 0}) && mask.blocks({1, 5, 0})));
  CHECK_FALSE((mask.blocks({8, 0, 0}) || mask.blocks({2, -3, 0})));
}

TEST_CASE("what stands in a gone fence's box, but off its footprint, is not shown as gone") {
  const TempDir folder;
  report::MapAccess map = made_up_map();
  const Vec3d on_it{20, 15.3, 1}, beside_it{20, 16.5, 1}, far_from_it{35, 3, 1};
  map.points = [&](const Box&) { return std::vector{on_it, beside_it, far_from_it}; };
  const Change fence = fence_from(1, {}, ChangeKind::disappeared);
  report::ResultWriter writer(folder.path(), map, {PlyColours::states});
  add_scan(writer, "lost", {}, FrameStatus::lost);
  finish(writer, {fence});
  const io::Cloud cloud = io::read_cloud(folder / "cloud.ply");
  REQUIRE(cloud.points.size() == 1);
  CHECK(norm(cloud.origin + cloud.points[0].position.cast<double>() - on_it) < 1e-3);

  const report::PointSpool no_points(folder / "points");
  const Bytes before = take_close_ups({map, {}, {}, {fence}}, no_points).at(1).before;
  REQUIRE(before.size() == 2 * 4);
  CHECK((before[3] == 0 && before[7] == 1));  // Whether each point is the change's own.
}

TEST_CASE("the keep-out mask is valid with no changes, and bounded with distant ones") {
  const TempDir folder;
  export_drive(folder, {PlyColours::none, true}, {});
  CHECK(KeepOut(folder).pgm == "\x80");
  const Vec3d far = kUtm + Vec3d{9'000, 9'000, 0};
  export_drive(folder, {PlyColours::none, true}, {change_at(1, kUtm), change_at(2, far)});
  const KeepOut mask(folder);
  CHECK(mask.pgm.size() <= 32'000'000);
  CHECK((mask.blocks(kUtm) && mask.blocks(far)));
}

}  // namespace
}  // namespace changedet::test
