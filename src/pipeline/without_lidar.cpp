// Lets the facade link until the lidar half is there.
#include "pipeline/lidar/lidar.hpp"

namespace changedet::lidar {

[[noreturn]] static void absent() { throw Error(ErrorCode::unsupported, "no lidar half yet"); }

std::unique_ptr<MapBuilder> make_builder(const MappingContext&) { absent(); }
std::unique_ptr<Detector> make_detector(const DetectionContext&) { absent(); }
void merge(const BlobStore&, BlobStore&) {}
LidarInfo describe(const BlobStore&) { absent(); }
std::vector<Vec3d> points_in(const BlobStore&, const Overlay&, const Box&) { absent(); }

}  // namespace changedet::lidar
