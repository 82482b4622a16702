// Folders as SLAM systems and data sets save them.
#include "io/made_up_drive.hpp"

namespace changedet::test {
namespace {

// Frame N is at x = N, y = 2, z = 3, turned by a roll of 90 degrees and then a yaw of 90.
Pose true_pose(double n) { return {{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}, {n, 2, 3}}; }
std::string at(int n) { return std::to_string(n) + " 2 3 "; }
std::string matrix_at(int n) {
  return "0 0 1 " + std::to_string(n) + "\n1 0 0 2\n0 1 0 3\n0 0 0 1\n";
}
const std::string kIdentity = "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n",
                  kAngles = "1.5707963 0 1.5707963 ";

std::string for_each_of(int count, const std::function<std::string(int)>& row) {
  std::string rows;
  for (int n = 0; n < count; ++n) rows += row(n);
  return rows;
}

struct SavedFolder : MadeUpDrive {
  const std::string cloud = pcd_of({{1, 2, 3}});

  // Frames 0, 1 and 10, so that neither a count nor the alphabet gives their rows.
  void add_each(const std::string& before, const std::string& after,
                const std::function<std::string(int)>& content) const {
    for (const int n : {0, 1, 10})
      save(folder / (before + std::to_string(n)).append(after), content(n));
  }
  void add_scans(const std::string& before, const std::string& after = ".pcd") const {
    add_each(before, after, [&](int) { return cloud; });
  }
};

}  // namespace

TEST_CASE_METHOD(SavedFolder, "a SLAM system's folder is read as it stands") {
  io::LogOptions options;
  bool timed = false;
  const std::string kitti = for_each_of(12, [](int n) { return kitti_row(true_pose(n)); });
  SECTION("SC-A-LOAM") {
    add_scans("Scans/0000");
    save(folder / "optimized_poses.txt", kitti);
    save(folder / "odom_poses.txt", kitti_rows(Route(12)));
    save(folder / "singlesession_posegraph.g2o", "VERTEX_SE3:QUAT 0 0 0 0 0 0 0 1\n");
    save(folder / "times.txt", for_each_of(13, [](int n) { return row_of({1700000000.5 + n}); }));
    timed = true;
  }
  SECTION("LIO-SAM") {
    add_scans("Scans/");
    save(folder / "GlobalMap.pcd", cloud);
    save(folder / "transformations.pcd",
         "FIELDS x y z intensity roll pitch yaw time\nSIZE 4 4 4 4 4 4 4 8\nTYPE F F F F F F F "
         "F\nPOINTS 11\nDATA ascii\n" +
             for_each_of(
                 11, [](int n) { return at(n) + "0 " + kAngles + row_of({1700000000.5 + n}); }));
    timed = true;
  }
  SECTION("HBA") {
    add_scans("pcd/");
    save(folder / "pose.json", for_each_of(11, [](int n) { return at(n) + "0.5 0.5 0.5 0.5\n"; }));
  }
  SECTION("g2o, with GTSAM's keys and in any order") {
    add_scans("scans/");
    save(folder / "Graph.G2O", "FIX 0\nVERTEX_XYZ 5 1 1 1\n" + for_each_of(12, [](int n) {
                                 return "VERTEX_SE3:QUAT " +
                                        std::to_string((120ULL << 56) + 11 - n) + ' ' + at(11 - n) +
                                        "0.5 0.5 0.5 0.5\n";
                               }));
  }
  SECTION("a matrix for each scan, in a folder") {
    add_scans("clouds/");
    add_each("poses/", ".txt", matrix_at);
  }
  SECTION("a matrix beside each scan") {
    add_scans("");
    add_each("", ".odom", matrix_at);
  }
  SECTION("hdl_graph_slam") {
    add_scans("", "/cloud.pcd");
    add_each("", "/data", [](int n) {
      return "stamp " + std::to_string(1700000000 + n) + " 500000000\nestimate\n" + matrix_at(n) +
             "odom\n" + kIdentity;
    });
    save(folder / "graph.g2o", "VERTEX_SE3:QUAT 0 0 0 0 0 0 0 1\n");
    timed = true;
  }
  SECTION("GLIM") {
    add_each("", "/points_compact.bin", [](int) { return bytes_of<float>({1, 2, 3}); });
    add_each("", "/data.txt", [](int n) {
      return "id: 0\nT_world_origin: \n" + matrix_at(n) + "T_origin_endpoint_L: \n" + kIdentity +
             "stamp: " + row_of({1700000000.5 + n});
    });
    save(folder / "graph.bin", "not a cloud");
    timed = true;
  }
  SECTION("a file that the user names") {
    add_scans("lidar/scan_");
    save(folder / "poses.txt", kitti_rows(Route(3)));
    options.pose_file = save(folder / "out/kiss.txt", kitti).lexically_relative(folder);
  }
  const io::Log log(folder, options);
  REQUIRE(log.scans().size() == 3);
  const io::ScanFrame last = log.read_scan(2);
  CHECK((is_near(*log.scans()[1].pose, true_pose(1)) &&
         is_near(last.world_from_sensor, true_pose(10))));
  CHECK((last.cloud.points.at(0).position == Vec3f{1, 2, 3} && !last.scan().merged));
  CHECK(last.scan().time_s == (timed ? std::optional(1700000010.5) : std::nullopt));
}

TEST_CASE("HBA's quaternions have w first, and g2o's have it last") {
  const Pose turned = Pose::from_yaw(2 * std::atan2(0.6, 0.8), {1, 2, 0});
  CHECK(is_near(io::parse_hba_poses("1 2 0 0.8 0 0 0.6").poses.at(0), turned));
  CHECK(is_near(io::parse_g2o("VERTEX_SE3:QUAT 4 1 2 0 0 0 0.6 0.8").poses.at(0), turned));
  CHECK(is_near(io::parse_g2o("VERTEX_SE2 4 1 2 1.2870022").poses.at(0), turned));
  check_refused([] { io::parse_g2o("VERTEX_SE2 4 1 2 0\nVERTEX_SE2 4 1 2 0\n"); }, "twice");
  check_refused([] { io::parse_hba_poses("{\"poses\": []}"); }, "JSON");
}

TEST_CASE_METHOD(SavedFolder, "a scan that the optimiser had not reached has no pose") {
  add_scans("Scans/");
  save(folder / "optimized_poses.txt",
       for_each_of(5, [](int n) { return kitti_row(true_pose(n)); }));
  const io::Log log(folder);
  CHECK((log.scans().size() == 2 && log.all_scans().size() == 3 && log.warnings().size() == 1));
}

TEST_CASE_METHOD(SavedFolder, "a GLIM submap that was seen from several places has no rays") {
  save(folder / "000000/points_compact.bin", bytes_of<float>({1, 2, 3}));
  save(folder / "000000/intensities_compact.bin", bytes_of<float>({9}));
  save(folder / "000000/data.txt",
       "T_world_origin: \n" + matrix_at(4) + "T_origin_endpoint_R: \n" + matrix_at(5));
  const io::ScanFrame frame = io::Log(folder).read_scan(0);
  CHECK((frame.scan().merged && is_near(frame.world_from_sensor, true_pose(4))));
  CHECK(frame.scan().points.intensity(0) == 9);
}

TEST_CASE_METHOD(SavedFolder, "NCLT's rays start at the lidar, above the body's origin") {
  // A point 10 m ahead of the body, and 0.5 m below it.
  save(folder / "velodyne_sync/1326652795500000.bin",
       bytes_of<std::uint16_t>({22000, 20000, 20100, 0}));
  save(folder / "groundtruth_2012-01-15.csv",
       "1326652794000000,nan,nan,nan,nan,nan,nan\n1326652795000000,4,0,0,0,0,1.5707963\n"
       "1326652796000000,6,0,0,0,0,1.5707963\n");
  const io::ScanFrame frame = io::Log(folder).read_scan(0);
  const Vec3d point = frame.cloud.points.at(0).position.cast<double>();
  CHECK(norm(frame.world_from_sensor * point - Vec3d{5, 10, 0.5}) < 1e-3);
  CHECK(frame.world_from_sensor.translation.z == Approx(-0.957));
  CHECK(point.z == Approx(-1.457));
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE_METHOD(SavedFolder, "a photo, or a bare folder of them, is a log") {
  const auto photo = save(folder / "1700000000.25.pgm", "P5 2 1 255 ab");
  save(folder / "1700000000.25.txt", "0 0.5 0.5 0.1 0.1\n");  // A label, not a pose.
  CHECK(io::Log(photo).read_photo(0).photo().world_from_camera);
  CHECK(io::Log(folder).read_photo(0).photo().time_s == 1700000000.25);
}
#endif

}  // namespace changedet::test
