#include <sstream>

#include "io/clouds/cloud.hpp"
#include "report/made_up.hpp"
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
