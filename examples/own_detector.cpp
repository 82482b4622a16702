// Builds the whole lidar detector from the headers alone, with one stage of one's own: the model
// that says which voxels are alike. The map stays in memory, and no compiled library is linked.
// Usage: example_own_detector changedet-demo/lidar
#include <array>
#include <changedet/lidar/detector.hpp>
#include <changedet/lidar/mapper.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

namespace fs = std::filesystem;
using namespace changedet;

// In place of the learned model: two voxels are alike if they shine alike and face the same way.
class ShineAndSlope : public VoxelModel {
 public:
  Embedding embed(const FeatureVector& voxel) const override {
    // Each is divided by how much it varies over one object.
    return {voxel[feature::intensity] / 0.15F, voxel[feature::coarse_normal_z] / 0.3F};
  }

  void similarity(Span<const FeatureVector> seeds, Span<const FeatureVector> others,
                  Span<float> out) const override {
    for (std::size_t i = 0; i < others.size(); ++i) {
      const Embedding a = embed(seeds[seeds.size() == 1 ? 0 : i]), b = embed(others[i]);
      out[i] = 2 * std::exp(-(square(a[0] - b[0]) + square(a[1] - b[1])) / 4) - 1;
    }
  }
};

struct Point {
  float x, y, z, intensity;
};

template <class Record>
std::vector<Record> read_records(const fs::path& file) {
  std::vector<Record> records(fs::file_size(file) / sizeof(Record));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(records.data()), records.size() * sizeof(Record));
  return records;
}

// Calls `take(name, scan)` for each scan of a log.
template <class Take>
void play(const fs::path& log, const Take& take) {
  std::ifstream poses(log / "poses.txt");
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(log / "scans"), {})) {
    std::array<double, 12> rows{};
    for (double& number : rows) poses >> number;
    const auto points = read_records<Point>(file);
    take(file.stem().string(),
         Scan{PointView::of(points, offsetof(Point, intensity)), Pose::from_rows(rows.data())});
  }
}

int main(int argc, char** argv) try {
  const fs::path logs = argc > 1 ? argv[1] : "changedet-demo/lidar";
  const LidarOptions options;
  const LidarParams params(options, options.voxel_size_m);

  // The sample logs label each point with its object, so the result can be checked.
  const auto objects_in = [&](const char* drive, const std::string& name) {
    auto labels = read_records<std::uint32_t>(logs / drive / "labels" / (name + ".label"));
    for (std::uint32_t& label : labels) label >>= 16;
    return labels;
  };
  std::set<std::uint32_t> old_objects;

  MemoryMap map(options.voxel_size_m);
  LidarMapper mapper(map, params);
  play(logs / "before", [&](const std::string& name, const Scan& scan) {
    mapper.add(scan);
    for (const std::uint32_t object : objects_in("before", name)) old_objects.insert(object);
  });
  mapper.finish();

  std::size_t flagged = 0, changed = 0, both = 0;
  const ShineAndSlope model;
  LidarDetector detector(map, model, params);
  play(logs / "after", [&](const std::string& name, const Scan& scan) {
    const ScanResult result = detector.detect(scan);
    const auto objects = objects_in("after", name);
    for (std::size_t i = 0; i < result.labels.size(); ++i) {
      const bool is_new = old_objects.count(objects.at(i)) == 0;
      flagged += result.labels[i].changed();
      changed += is_new;
      both += result.labels[i].changed() && is_new;
    }
  });

  for (const Change& change : detector.changes()) {
    const Vec3d at = change.box.centre();
    std::cout << change.id << ' ' << name_of(change.kind) << " at " << at.x << ", " << at.y << '\n';
  }
  std::cout << flagged << " points flagged, " << changed << " new, " << both << " both\n";
  return 4 * both > 3 * std::max(flagged, changed) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
