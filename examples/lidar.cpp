// Maps a street from one lidar drive, finds what changed on a second, and accepts those changes.
// Usage: example_lidar changedet-demo/lidar
#include <array>
#include <changedet/changedet.hpp>
#include <fstream>
#include <iostream>
#include <set>

namespace fs = std::filesystem;

struct Point {
  float x, y, z, intensity;
};

struct Frame {
  std::vector<Point> points;
  changedet::Pose world_from_sensor;

  changedet::Scan scan() const {
    return {changedet::PointView::of(points, offsetof(Point, intensity)), world_from_sensor};
  }
};

// On a robot, these would come from the lidar's driver and the localiser.
std::vector<Frame> read_drive(const fs::path& log) {
  std::vector<Frame> frames;
  std::ifstream poses(log / "poses.txt");
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(log / "scans"), {})) {
    std::array<double, 12> rows{};
    for (double& number : rows) poses >> number;
    std::vector<Point> points(fs::file_size(file) / sizeof(Point));
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(points.data()), points.size() * sizeof(Point));
    frames.push_back({std::move(points), changedet::Pose::from_rows(rows.data())});
  }
  return frames;
}

int main(int argc, char** argv) try {
  const fs::path logs = argc > 1 ? argv[1] : "changedet-demo/lidar";
  const auto first_drive = read_drive(logs / "before"), later_drive = read_drive(logs / "after");

  changedet::Mapper mapper("example-lidar.cdmap", {}, changedet::WriteMode::overwrite);
  for (const Frame& frame : first_drive) mapper.add(frame.scan());
  changedet::Map map = mapper.finish();

  changedet::Detector detector(map);
  for (const Frame& frame : later_drive) {
    const changedet::ScanResult& result = detector.detect(frame.scan());
    if (result.status != changedet::FrameStatus::ok) std::cout << name_of(result.status) << '\n';
  }
  for (const changedet::Change& change : detector.changes()) {
    const changedet::Vec3d at = change.box.centre();
    std::cout << change.id << ' ' << name_of(change.kind) << " at " << at.x << ", " << at.y << '\n';
  }

  // Once a person has marked them safe, the robot stops asking.
  std::vector<changedet::Patch> patches;
  for (const changedet::Change& change : detector.changes()) {
    patches.push_back(detector.patch(change.id));
  }
  map.accept(patches);
  changedet::Detector next_patrol(map);
  for (const Frame& frame : later_drive) next_patrol.detect(frame.scan());
  std::cout << "after accepting them: " << next_patrol.changes().size() << " changes\n";
  return !patches.empty() && next_patrol.changes().empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
