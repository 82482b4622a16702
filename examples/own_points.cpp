// Cuts one scan into objects with the header modules alone: a point type, a voxel payload and a
// similarity of one's own, and no compiled library.
// Usage: example_own_points changedet-demo/lidar
#include <changedet/segment/graph_cut_segmenter.hpp>
#include <changedet/segment/neighbour_edges.hpp>
#include <changedet/voxel/voxel_grid.hpp>
#include <cmath>
#include <fstream>
#include <iostream>
#include <string>

struct MyPoint {
  float x, y, z, reflectivity;
};

std::vector<MyPoint> one_point_a_voxel(const std::string& scan_file, float voxel_size_m) {
  const auto index = [&](float metres) {
    return static_cast<int>(std::floor(metres / voxel_size_m));
  };
  changedet::VoxelGrid<MyPoint> grid;
  std::ifstream file(scan_file, std::ios::binary);
  for (MyPoint p{}; file.read(reinterpret_cast<char*>(&p), sizeof p);) {
    if (std::hypot(p.x, p.y) < 12) grid.at({index(p.x), index(p.y), index(p.z)}) = p;
  }
  std::vector<MyPoint> points;
  points.reserve(grid.size());
  for (std::size_t i = 0; i < grid.size(); ++i) points.push_back(grid[i]);
  return points;
}

int main(int argc, char** argv) try {
  const std::string logs = argc > 1 ? argv[1] : "changedet-demo/lidar";
  const auto points = one_point_a_voxel(logs + "/after/scans/000005.bin", 0.2F);

  // Positive for two points of one kind: both on the ground, or both above it and alike in shine.
  const auto on_ground = [&](std::size_t i) { return points[i].z < -1.4F; };
  const auto similarity = changedet::pairwise([&](std::uint32_t a, std::uint32_t b) {
    if (on_ground(a) || on_ground(b)) return on_ground(a) == on_ground(b) ? 1.0F : -1.0F;
    return 1 - 5 * std::abs(points[a].reflectivity - points[b].reflectivity);
  });
  const auto edges = changedet::neighbour_edges(points, 0.35);
  const auto kinds = changedet::segment_scene(points.size(), edges, similarity);
  const auto pieces = changedet::connected_pieces(kinds, edges);

  std::vector<int> above_ground(pieces.count);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (pieces.segment_of[i] >= 0 && !on_ground(i)) ++above_ground[pieces.segment_of[i]];
  }
  const auto objects = std::count_if(above_ground.begin(), above_ground.end(),
                                     [](int voxels) { return voxels >= 20; });
  std::cout << points.size() << " voxels, " << kinds.count << " kinds, " << objects << " objects\n";
  return kinds.count >= 2 && objects >= 3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
