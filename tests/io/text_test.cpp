#include <algorithm>

#include "io/poses/calibration.hpp"
#include "io/poses/poses.hpp"
#include "io/refusal.hpp"

namespace changedet::test {
namespace {

bool same_pose(const Pose& a, const Pose& b) {
  return norm(a.translation - b.translation) < 1e-6 && (a.inverse() * b).angle_rad() < 1e-6;
}

void check_poses_refused(const std::string& text, const std::string& cause) {
  check_refused([&] { io::parse_poses(text); }, cause);
}

}  // namespace

TEST_CASE("a pose reads the same however it was saved") {
  const std::string spellings[] = {
      "0 -1 0 5.5 1 0 0 6 0 0 1 7\n",
      "\uFEFF0\t-1\t0\t5.5\t1\t0\t0\t6\t0\t0\t1\t7\r\n\r\n",
      "Drive 3\n\nr11,r12,r13,x,r21,r22,r23,y,r31,r32,r33,z\n0,-1,0,5.5,1,0,0,6,0,0,1,7\n,,,,\n",
      "# poses\r0, -1, 0, 5.5, 1, 0, 0, 6, 0, 0, 1, 7, 0, 0, 0, 1 # first\r",
      "0;-1;0;5,5;1;0;0;6;0;0;1;7;\n",
      "\"0\",\"-1\",\"0\",\"5,5\",\"1\",\"0\",\"0\",\"6\",\"0\",\"0\",\"1\",\"7\"\n",
      "[[0. -1. 0. 5.5]\n [1. 0. 0. 6.]\n [0. 0. 1. 7.]\n [0. 0. 0. 1.]]\n",
      "0 -1 0 5.5\n1 0 0 6\n0 0 1 +7e0\n",
      "3.5 5.5 6 7 0 0 0.7071 0.7071\n",
      "# t x y z qx qy qz qw\n3.5 5.5 6 7 0 0 0.7071 0.7071\n",
      "# format: t x y z qx qy qz qw\n3.5 5.5 6 7 0 0 0.7071 0.7071\n",
      "qx qy qz qw x y z t\n0 0 0.7071 0.7071 5.5 6 7 3.5\n",
      ("index,time [s],p_x [m],p_y [m],p_z [m],yaw,q_w,q_x,q_y,q_z,v_x,fix\n"
       "0,3.5,5.5,6,7,9,0.7071,0,0,0.7071,1,RTK\n"),
      ",time,x,y,z,qx,qy,qz,qw\n0,3.5,5.5,6,7,0,0,0.7071,0.7071\n,,,,,,,,\n",
      "%time,frame_id,x,y,z,qx,qy,qz,qw,note\n3.5,,5.5,6,7,0,0,0.7071,0.7071,\n",
      "t;note;x;y;z;qx;qy;qz;qw\n3,5;\"\";5,5;6;7;0;0;0,7071;0,7071\n",
      "#NOTE! by hand\ntime,x,y,z,,qx,qy,qz,qw,\n3.5,5.5,6,7,,0,0,0.7071,0.7071,\n",
      "time,x,y,z,qx,qy,qz,qw,fix\n3.5,5.5,6,7,0,0,0.7071,0.7071,#N/A\n",
      "#time,px,py,pz,qw,qx,qy,qz\n3.5,5.5,6,7,0.7071,0,0,0.7071\n"};
  for (const std::string& text : spellings) {
    INFO(text);
    const std::vector<Pose> poses = io::parse_poses(text).poses;
    REQUIRE(poses.size() == 1);
    CHECK(same_pose(poses[0], Pose::from_yaw(radians(90), {5.5, 6, 7})));
  }
}

TEST_CASE("a pose table's text columns are ignored, whatever they hold") {
  const std::string notes[] = {
      "",           "north gate",  R"("gate 2, north; ""B""")",      "gate #2", "\"two\r\nlines\"",
      "a 6\" pipe", "caf\xE9 1.5", "a b c d e f g h i j k l m n o p"};
  for (const std::string& note : notes) {
    for (const char delimiter : {',', ';', '\t'}) {
      const auto cells = [&](std::string row) {
        std::replace(row.begin(), row.end(), '|', delimiter);
        return row + '\n';
      };
      std::string text = cells("Row|time of day|time|fix|x|y|z|qx|qy|qz|qw|last note");
      for (const char* time : {"1", "2"})
        text += cells((note + "|noon|").append(time).append("|RTK|5|6|7|0|0|0|1|").append(note));
      INFO(text);
      const io::Trajectory read = io::parse_poses(text);
      CHECK(read.times_s == std::vector<double>{1, 2});
      CHECK(same_pose(read.poses.back(), Pose::from_translation({5, 6, 7})));
    }
  }
  const std::string header = "t x y z qx qy qz qw note\n", pose = " 5 6 7 0 0 0 1";
  CHECK(io::parse_poses(header + "1" + pose + " north gate\n2" + pose).poses.size() == 2);
  check_poses_refused(header + "1" + pose + " a\n2" + pose + " \"b\n3" + pose + " c\n",
                      "line 3: a quote is not closed");
  check_poses_refused(header + "1" + pose + " a\n2" + pose + " \"b\n3" + pose + " \"c\n",
                      "is a quote missing");
}

TEST_CASE("a time may be split into seconds and their parts") {
  const std::pair<std::string, std::string> spellings[] = {
      {"sec,nsec", "1700000000,250000000"},
      {"nsecs,secs", "250000000,1700000000"},
      {"bag_time,header.stamp.sec,header.stamp.nanosec", "5,1700000000,250000000"},
      {"time,nanosec", "1700000000,250000000"},
      {"stamp,stamp_nsec", "1700000000,250000000"},
      {"tv_sec,tv_usec", "1700000000,250000"},
      {"time_s,time_ns", "1700000000.25,1700000000250000000"},
      {"time,ns", "1700000000.25,12"},  // RTKLIB's count of satellites.
      {"nsec,status", "1700000000250000000,2"},
      {"timestamp_ns,elapsed_time", "1700000000250000000,7"}};
  for (const auto& [names, values] : spellings) {
    INFO(names);
    const std::string header = names + ",x,y,z,qx,qy,qz,qw\n", row = values + ",0,0,0,0,0,0,1\n";
    const auto times_s = io::parse_poses(header + row).times_s;
    CHECK(std::abs(times_s.at(0) - 1700000000.25) < 1e-6);
  }
}

TEST_CASE("a time may repeat only with its pose") {
  CHECK(io::parse_poses("1 5 0 0 0 0 0 1\n1 5 0 0 0 0 0 -1\n").poses.size() == 2);
  check_poses_refused("1 5 0 0 0 0 0 1\n1 6 0 0 0 0 0 1\n",
                      "line 2: another pose at the same time");
  check_poses_refused("1 5 0 0 0 0 0 1\n1 5 0 0 0 0 1 0\n",
                      "line 2: another pose at the same time");
}

TEST_CASE("a rounded matrix comes out rigid") {
  CHECK(io::parse_poses("0.87 -0.5 0 0 0.5 0.87 0 0 0 0 1 0").poses.at(0).is_rigid(1e-12));
}

TEST_CASE("poses that are wrong or ambiguous are refused by line") {
  const std::string good = "1 0 0 0 0 1 0 0 0 0 1 0\n";
  check_poses_refused("# nothing\n", "no poses");
  check_poses_refused("1 2 3 0 0 0 1\n", "line 1: 7 values");
  check_poses_refused(good + "1 0 0 0 0 1 0 0 0 0 1\n", "line 2: 11 values");
  check_poses_refused(good + "1 0 0 nan 0 1 0 0 0 0 1 0\n", "line 2: 'nan' is not a finite");
  check_poses_refused("1 0 0 O 0 1 0 0 0 0 1 0\n" + good, "line 1: 'O' is not a number");
  check_poses_refused("2 0 0 0 0 2 0 0 0 0 2 0\n", "not a rotation");
  check_poses_refused("1 0 0 0 0 1 0 0 0 0 -1 0\n", "not a rotation");
  check_poses_refused("1 0 0 0 0 1 0 0 0 0 1 0 5 6 7 1\n", "row-major");
  check_poses_refused("1 0 0 1e9 0 1 0 0 0 0 1 0\n", "past the limit");
  check_poses_refused("1 0 0 0\n0 1 0 0\n", "incomplete");
  check_poses_refused("0;0;0;1\n", "incomplete");
  check_poses_refused("0 1 2 3 0 0 0 0\n", "quaternion");
  check_poses_refused("2 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 1\n", "line 2: the time goes backwards");
  check_poses_refused("t,x,y,z,qx,qy,qz,qw\n0,,0,0,0,0,0,1\n", "line 2: '' is not a number");
  for (const std::string cell : {"#N/A", "#REF!", "#DIV/0!", "#NAME?", "#WERT!"}) {
    check_poses_refused("0,0,0,0,0,0,0,1\n" + cell + ",0,0,0,0,0,0,1\n", "line 2: '" + cell);
    check_refused([&] { io::parse_times("time\n" + cell + "\n1\n"); }, "line 2: '" + cell);
  }
  check_poses_refused("t x y z w x y z\n0 0 0 0 1 0 0 0\n", "name the columns");
  check_poses_refused("# order: t x y z qw qx qy qz\n0 0 0 0 1 0 0 0\n", "9 column names");
  check_poses_refused(std::string("\xFF\xFE"
                                  "1\0 \0",
                                  6),
                      "not UTF-8");
}

TEST_CASE("poses are interpolated along the shorter turn, and not across a drop-out") {
  io::Trajectory trajectory;
  for (const double time_s : {0., 1., 2., 3., 60.}) {
    trajectory.times_s.push_back(time_s);
    trajectory.poses.push_back(Pose::from_yaw(radians(100 * time_s), {2 * time_s, 0, 1}));
  }
  const io::Interpolator interpolator(trajectory);
  for (const double time_s : {0., 0.25, 1.9, 3., 60.}) {
    CHECK(same_pose(interpolator.at(time_s).value(),
                    Pose::from_yaw(radians(100 * time_s), {2 * time_s, 0, 1})));
  }
  for (const double time_s : {-0.1, 30., 60.1}) CHECK_FALSE(interpolator.at(time_s));
}

TEST_CASE("Unix times may be in any unit") {
  const auto times_s =
      io::parse_times("time\n1326652795.25\n1326652795250\n1326652795250000\n1326652795250000000");
  CHECK(times_s.size() == 4);
  for (const double time_s : times_s) CHECK(std::abs(time_s - 1326652795.25) < 1e-6);
  check_refused([] { io::parse_times("0 0.1\n"); }, "one time");
}

TEST_CASE("a calibration projects as P2 * Tr does, however it was saved") {
  const std::string spellings[] = {
      "P0: 1 2\nP2: 700 0 600 70 0 700 170 0 0 0 1 0\nTr: 0 -1 0 0 0 0 -1 0.5 1 0 0 0\n",
      "Rig 2\r\ntr:0,-1,0,0,0,0,-1,0.5,1,0,0,0,0,0,0,1\r\np2,700,0,600,70,0,700,170,0,0,0,1,0\r\n",
      "P2 :\n700 0 600 70\n0 700 170 0\n0 0 1 0\nTr :\n0 -1 0 0\n0 0 -1 0.5\n1 0 0 0\n0 0 0 1\n"};
  for (const std::string& text : spellings) {
    INFO(text);
    const CalibratedImage camera = io::parse_calibration(text).colour_camera.value();
    const Vec3d p = camera.camera_from_sensor * Vec3d{10, 2, 1};  // Tr takes it to (-2, -0.5, 10).
    CHECK(camera.intrinsics.fx * p.x / p.z + camera.intrinsics.cx ==
          Approx((-1400 + 6000 + 70) / 10.));
    CHECK(camera.intrinsics.fy * p.y / p.z + camera.intrinsics.cy == Approx((-350 + 1700) / 10.));
  }
  check_refused([] { io::parse_calibration("P0: 1\n"); }, "no 'Tr:'");
  check_refused([] { io::parse_calibration("Tr: 1 0 0\n"); }, "3 values");
  check_refused([&] { io::parse_calibration(spellings[0] + spellings[0]); }, "twice");
}

}  // namespace changedet::test
