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
  SECTION("BALM") {
    add_scans("full");
    save(folder / "alidarPose.csv", for_each_of(11, [](int n) {
           return "0,0,1," + std::to_string(n) + ",\n1,0,0,2,\n0,1,0,3,\n0,0,0," +
                  std::to_string(1700000000.5 + n) + ",\n";
         }));
    timed = true;
  }
  SECTION("FAST-LIVO2") {
    for (const int n : {0, 1, 10})
      save(folder / "pcd" / (std::to_string(1700000000.5 + n) + ".pcd"), cloud);
    save(folder / "pcd/all_raw_points.pcd", cloud);
    save(folder / "pcd/lidar_poses.txt", for_each_of(11, [](int n) {
           return std::to_string(1700000000.5 + n) + ' ' + at(n) + "0.5 0.5 0.5 0.5\n";
         }));
    timed = true;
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

TEST_CASE_METHOD(SavedFolder, "a trajectory at another rate is matched by time, or refused") {
  for (const char* name : {"0", "1", "2"})
    save(folder / "scans" / (name + std::string(".pcd")), cloud);
  io::LogOptions options;
  for (const int rows : {2, 5}) {
    options.pose_file = save(folder / "kitti.txt", kitti_rows(Route(rows)));
    check_fails("poses for the 3 frames", options);
    options.pose_file = save(folder / "tum.txt", for_each_of(rows, [](int n) {
                               return std::to_string(n) + ' ' + at(n) + "0 0 0 1\n";
                             }));
    check_fails("times.txt", options);
  }
  save(folder / "times.txt", "0\n2\n4\n");
  CHECK(io::Log(folder, options).scans().at(2).pose->translation.x == 4);
}

TEST_CASE_METHOD(SavedFolder, "a SLAM folder that has no scans gives its whole map") {
  const auto [whole, part] =
      GENERATE(std::pair("GlobalMap.pcd", "SurfMap.pcd"),
               std::pair("pcd/all_raw_points.pcd", "pcd/all_downsampled_points.pcd"));
  save(folder / whole, pcd_of({{1, 2, 3}, {4, 5, 6}}));
  for (const char* other : {part, "trajectory.pcd", "transformations.pcd"})
    save(folder / other, cloud);
  const io::Log log(folder);
  CHECK((log.all_scans().size() == 1 && log.read_scan(0).merged));
  CHECK(log.read_scan(0).cloud.points.size() == 2);
}

TEST_CASE_METHOD(SavedFolder, "clouds that lie side by side are the tiles of one") {
  const Vec3d corner = GENERATE(Vec3d{}, Vec3d{500'200, 5'000'000, 0});
  const Points points{corner + Vec3d{1, 1, 1}, corner + Vec3d{19, 19, 2},
                      corner + Vec3d{2021.001, 1, 3}, corner + Vec3d{2039, 19, 4}};
  const auto first = save(folder / "a.pcd", pcd_of({points[0], points[1]}));
  const auto second = save(folder / "b.pcd", pcd_of({points[2], points[3]}));
  save(folder / "empty.pcd", pcd_of({}));
  for (const io::Log& log : {io::Log(folder), io::Log(std::vector{first, second}, {})}) {
    const io::ScanFrame frame = log.read_scan(0);
    REQUIRE((log.scans().size() == 1 && frame.merged && frame.cloud.points.size() == 4));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3d read = frame.world_from_sensor * frame.cloud.points[i].position.cast<double>();
      CHECK(norm(read - points[i]) < 3e-4);
    }
  }
}

TEST_CASE_METHOD(SavedFolder, "FAST-LIVO2's clouds of several scans each have no rays") {
  drive();
  std::string poses;
  for (std::size_t i = 0; i < route.size(); ++i) {
    const Vec3d p = route[i].translation + Vec3d{100, 0, 0};
    poses += row_of({1700000000.5 + static_cast<double>(i), p.x, p.y, p.z, 0, 0, 0, 1});
    for (Vec3d& point : scans[i]) point = route[i] * point + Vec3d{100, 0, 0};
    if (i % 2 == 0) continue;
    scans[i].insert(scans[i].end(), scans[i - 1].begin(), scans[i - 1].end());
    save(folder / "pcd" / ("170000000" + std::to_string(i) + ".5.pcd"), pcd_of(scans[i]));
  }
  save(folder / "pcd/lidar_poses.txt", poses);
  const io::ScanFrame frame = io::Log(folder).read_scan(0);
  CHECK((frame.merged && frame.cloud.points.size() == 8 * scans[0].size()));
}

TEST_CASE_METHOD(SavedFolder, "a GLIM submap that was seen from several places has no rays") {
  save(folder / "000000/points_compact.bin", bytes_of<float>({1, 2, 3}));
  save(folder / "000000/intensities_compact.bin", bytes_of<float>({9}));
  save(folder / "000000/data.txt",
       "T_world_origin: \n" + matrix_at(4) + "T_origin_endpoint_R: \n" + matrix_at(5));
  const io::ScanFrame frame = io::Log(folder).read_scan(0);
  CHECK((frame.scan().merged && is_near(frame.world_from_sensor, true_pose(4))));
  CHECK(frame.scan().points.intensity(0) == 9);
  io::LogOptions options;
  options.pose_file = save(folder / "traj_lidar.txt", "1 0 0 0 0 0 0 1\n");
  check_fails("leave out --pose-file", options);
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
