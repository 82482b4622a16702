#include "io/log.hpp"

#include "io/refusal.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

std::string pose_at(double x, double z = 0) {
  return "1 0 0 " + std::to_string(x) + " 0 1 0 0 0 0 1 " + std::to_string(z) + "\n";
}

std::string one_point_pcd(const std::string& viewpoint, const std::string& point) {
  return "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nVIEWPOINT " + viewpoint +
         "\nPOINTS 1\nDATA ascii\n" + point;
}

struct HandMadeLog {
  TempDir scratch;
  std::filesystem::path folder = scratch / "première visite";

  void add(const std::string& name,
           const std::string& content = bytes_of<float>({1, 2, 3, 4})) const {
    save(folder / name, content);
  }
  io::Log open(const io::LogOptions& options = {}) const { return io::Log(folder, options); }
  void check_fails(const std::string& cause) const {
    check_refused([&] { open().read_scan(0); }, cause);
  }
  bool notes(const std::string& text) const {
    const io::Log log = open();
    std::vector<std::string> all = log.notes();
    all.insert(all.end(), log.warnings().begin(), log.warnings().end());
    return std::any_of(all.begin(), all.end(),
                       [&](auto& note) { return note.find(text) != note.npos; });
  }
  std::string names() const {
    const io::Log log = open();
    std::string all;
    for (const io::FrameFile& scan : log.scans()) all += scan.name + ' ';
    return all;
  }
};

}  // namespace

TEST_CASE_METHOD(HandMadeLog, "frames come in natural order, among stray files and in any case") {
  for (const char* name :
       {"pose10.BIN", "Pose2.bin", "pose1.bin", "._pose1.bin", "Thumbs.db", "old.bin/x"}) {
    add(std::string("Scans/") + name);
  }
  add("POSES.TXT", pose_at(0) + pose_at(1) + pose_at(2));
  add("labels/pose10.label", bytes_of({40U}));
  CHECK(names() == "pose1 Pose2 pose10 ");
  const io::ScanFrame last = open().read_scan(2);
  CHECK(last.scan().world_from_sensor.translation.x == 2);
  CHECK(open().read_labels(last).at(0) == 40);
}

TEST_CASE_METHOD(HandMadeLog, "a log that is incomplete or ambiguous is refused") {
  add("notes.txt");
  check_fails("not a log");
  add("scans/0.bin");
  add("scans/1.bin");
  check_fails("no poses.txt");
  add("poses.txt", pose_at(0));
  check_fails("poses.txt: 1 poses for the 2 frames");
  add("poses.txt", pose_at(0) + pose_at(1) + pose_at(2));
  check_fails("poses.txt: 3 poses for the 2 frames");
  add("poses.txt", "0 0 0 0 0 0 0 1\n");
  check_fails("times.txt");
  add("times.txt", "5\n6\n");
  check_fails("but the frames from 5");
  add("scans/1.ply");
  check_fails("same name");
  add("velodyne/0.bin");
  check_fails("holds both");
}

TEST_CASE_METHOD(HandMadeLog, "TUM poses are taken at the frames' times") {
  add("poses.txt", "1700000001 0 0 0 0 0 0 1\n1700000002 8 0 0 0 0 0 1\n");
  SECTION("from their names") {
    for (const char* name : {"1700000001.5", "1700000001.25", "1700000002.5"})
      add("scans/" + std::string(name) + ".bin");
  }
  SECTION("from names in microseconds") {
    for (const char* name : {"1700000001250000", "1700000001500000", "1700000002500000"})
      add("scans/cloud_" + std::string(name) + ".bin");
  }
  SECTION("from times.txt") {
    for (const char* name : {"scans/0.bin", "scans/1.bin", "scans/2.bin"}) add(name);
    add("times.txt", "1700000001.25\n1700000001.5\n1700000002.5\n");
  }
  const io::Log log = open();
  REQUIRE(log.scans().size() == 2);
  CHECK(log.scans()[0].pose->translation.x == Approx(2));
  CHECK(log.scans()[1].pose->translation.x == Approx(4));
  CHECK(notes("outside the trajectory cannot be used: 1 of 3"));
  CHECK_FALSE(log.read_scan(log.all_scans().at(2)).world_from_sensor.is_rigid());
}

TEST_CASE_METHOD(HandMadeLog, "KITTI's camera poses give a world with z up") {
  add("velodyne/0.bin");
  add("velodyne/1.bin");
  add("poses.txt", pose_at(0) + pose_at(1, 10));  // A metre to the right, and ten ahead.
  CHECK(notes("runs mostly along z"));
  add("calib.txt", "Tr: 0 -1 0 0 0 0 -1 -0.1 1 0 0 -0.3\n");
  const Pose pose = *open().scans()[1].pose;
  CHECK(norm(pose.translation - Vec3d{10, -1, 0}) + pose.angle_rad() < 1e-6);
  CHECK((notes("camera's") && !notes("along z")));
  CHECK(open({io::PoseSource::sensor}).scans()[1].pose->translation == Vec3d{1, 0, 10});
}

TEST_CASE_METHOD(HandMadeLog, "world-frame PCDs are brought into the frame of their VIEWPOINT") {
  add("pcd/0.pcd",
      one_point_pcd("500000 5000000 10 0.70710678 0 0 0.70710678", "500000.001 5000003 11"));
  const io::ScanFrame frame = open().read_scan(0);
  CHECK(norm(frame.cloud.points.at(0).position - Vec3f{3, -0.001F, 1}) < 1e-4);
  CHECK(notes("VIEWPOINT"));
  add("poses.txt", pose_at(0));
  check_fails("choose with --poses");
  CHECK(open({io::PoseSource::viewpoint}).scans()[0].pose->translation.z == 10);
}

TEST_CASE_METHOD(HandMadeLog, "far from the origin, one scan shows which frame its points are in") {
  SECTION("sensor") {
    add("scans/0.pcd", one_point_pcd("100 0 0 1 0 0 0", "1 2 3"));
    check_refused(
        [&] {
          open({io::PoseSource::automatic, io::PointFrame::world});
        },
        "use --points sensor");
  }
  SECTION("world") {
    add("scans/0.pcd", one_point_pcd("0 0 0 1 0 0 0", "101 2 3"));
    add("poses.txt", pose_at(100));
    check_refused(
        [&] {
          open({io::PoseSource::automatic, io::PointFrame::sensor});
        },
        "use --points world");
  }
  CHECK(open().read_scan(0).cloud.points[0].position.x == 1);
}

TEST_CASE_METHOD(HandMadeLog, "a scan that lies far from its sensor is refused") {
  add("scans/0.pcd", one_point_pcd("0 0 0 1 0 0 0", "10000 2000 300"));
  add("poses.txt", pose_at(0));
  check_fails("must be in metres");
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE_METHOD(HandMadeLog, "images may have no poses, the log's or their own") {
  add("images/a.pgm", "P5 2 1 255 ab");
  CHECK_FALSE(open().read_photo(0).photo().world_from_camera);
  add("scans/0.bin");
  add("poses.txt", pose_at(1));
  CHECK(open().read_photo(0).world_from_camera->translation.x == 1);
  add("images/poses.txt", pose_at(2));
  CHECK(open().read_photo(0).world_from_camera->translation.x == 2);
  CHECK(open().scans().at(0).pose->translation.x == 1);
}

TEST_CASE_METHOD(HandMadeLog,
                 "each image_2 folder is an exposure that colours the scan of its name") {
  add("scans/0.bin");
  add("poses.txt", pose_at(0));
  add("image_2/0.pgm", "P5 1 1 255 a");
  add("image_2_dark/0.pgm", "P5 1 1 255 A");
  CHECK(notes("needs P2"));
  add("calib.txt", "P2: 700 0 600 0 0 700 170 0 0 0 1 0\nTr: 0 -1 0 0 0 0 -1 0 1 0 0 0\n");
  const io::ScanFrame frame = open().read_scan(0);
  const Span<const CalibratedImage> images = frame.scan().images;
  REQUIRE(images.size() == 2);
  CHECK((*images[0].image.row(0) == 'a' && *images[1].image.row(0) == 'A' &&
         images[1].intrinsics.fx == 700));
}
#endif

}  // namespace changedet::test
