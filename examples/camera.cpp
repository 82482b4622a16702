// Maps a street from one camera drive, and finds what changed on a second.
// Usage: example_camera changedet-demo/camera
#include <array>
#include <changedet/changedet.hpp>
#include <fstream>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <set>

namespace fs = std::filesystem;

struct Frame {
  cv::Mat image;
  changedet::Pose world_from_camera;

  changedet::Photo photo() const {
    return {{image.data, image.cols, image.rows, image.step, changedet::PixelFormat::bgr8},
            world_from_camera};
  }
};

std::vector<Frame> read_drive(const fs::path& log) {
  std::vector<Frame> frames;
  std::ifstream poses(log / "poses.txt");
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(log / "images"), {})) {
    std::array<double, 12> rows{};
    for (double& number : rows) poses >> number;
    frames.push_back({cv::imread(file.string()), changedet::Pose::from_rows(rows.data())});
  }
  return frames;
}

int main(int argc, char** argv) try {
  const fs::path logs = argc > 1 ? argv[1] : "changedet-demo/camera";

  changedet::Mapper mapper("example-camera.cdmap", {}, changedet::WriteMode::overwrite);
  for (const Frame& frame : read_drive(logs / "before")) mapper.add(frame.photo());
  const changedet::Map map = mapper.finish();
  std::cout << map.info().camera.places << " places in " << map.info().bytes << " bytes\n";

  changedet::Detector detector(map);
  for (const Frame& frame : read_drive(logs / "after")) {
    const changedet::PhotoResult& result = detector.detect(frame.photo());
    std::cout << name_of(result.status) << " at place " << result.place << '\n';
    for (const changedet::Change& change : result.changes) {
      const changedet::Vec3d pixel = change.box.centre();
      std::cout << "  change " << change.id << " at pixel " << pixel.x << ", " << pixel.y << '\n';
    }
  }
  return detector.changes().empty() ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
