#include "lidar/scan_describer.hpp"

#include "changedet/voxel/features.hpp"
#include "lidar/scan_window.hpp"

namespace changedet::lidar {

struct ScanDescriber::Impl {
  explicit Impl(const Options& given) : options(given.lidar), workers(given.threads) {}

  LidarOptions options;
  Workers workers;
  Sweep sweep;
  ScanWindow window;
  GroundGrid ground;
};

ScanDescriber::ScanDescriber(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
ScanDescriber::~ScanDescriber() = default;

DescribedScan ScanDescriber::describe(const Scan& scan) {
  Impl& s = *impl_;
  const Lattice lattice = Lattice::near(s.options.voxel_size_m, scan.world_from_sensor.translation);
  s.sweep.read_geometry(scan.points, s.options, s.workers);
  s.sweep.read_appearance(scan);
  s.window.advance().assign(s.sweep, lattice, lattice.to_local(scan.world_from_sensor));
  s.window.start_ground(s.ground, lattice, s.sweep.max_range_m);
  s.ground.estimate();

  const VoxelisedScan& hit = s.window.newest();
  DescribedScan described;
  described.voxel_of_point.assign(hit.voxel_of_point.begin(), hit.voxel_of_point.end());
  described.centres.resize(hit.size());
  described.features.resize(hit.size());
  s.workers.for_each(hit.size(), 512, [&](std::size_t i) {
    const Vec3f position = lattice.position(hit.key(i), hit.voxels[i]);
    described.centres[i] = lattice.to_world(position);
    described.features[i] =
        describe_voxel(s.window, hit.key(i), lattice.voxel_size_m(), s.ground.height_of(position));
  });
  return described;
}

}  // namespace changedet::lidar
