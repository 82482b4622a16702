#include "lidar/body_mask.hpp"

namespace changedet::lidar {
namespace {

constexpr float kBodyCellM = 0.25F;
constexpr int kBodySide = 24;
constexpr std::size_t kBodyCells = std::size_t{kBodySide} * kBodySide * kBodySide;
constexpr float kBodyReachM = kBodyCellM * (kBodySide - 1) / 2;
constexpr double kStepM = 0.5;
constexpr int kHitsOfBody = 4;  // A thing that the robot passes is in one cell for a step or two.

std::size_t body_cell(const Vec3f& point) {
  const Vec3i at = (point / kBodyCellM + Vec3f{1, 1, 1} * (kBodySide / 2.0F)).cast<int>();
  return (at.z * kBodySide + at.y) * kBodySide + at.x;
}

}  // namespace

BodyMask::BodyMask(const BlobStore& store, std::uint32_t lidar)
    : key_(body_blob(lidar)), hits_(store.get(key_).value_or(Bytes(kBodyCells))) {
  if (hits_.size() != kBodyCells) throw Error(ErrorCode::damaged_map, "damaged body mask");
}

void BodyMask::save(BlobStore& store) const { store.put(key_, hits_); }

void BodyMask::learn(const Sweep& sweep, const Vec3d& sensor_position) {
  if (last_step_ && norm(sensor_position - *last_step_) < kStepM) return;
  last_step_ = sensor_position;
  for (std::uint8_t& hits : hits_) hits <<= 1;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    if (sweep.bearings[i].range_m < kBodyReachM && sweep.in_range(i))
      hits_[body_cell(sweep.points[i])] |= 1;
  }
}

bool BodyMask::contains(const Vec3f& point_in_sensor_frame) const {
  return squared_norm(point_in_sensor_frame) < square(kBodyReachM) &&
         __builtin_popcount(hits_[body_cell(point_in_sensor_frame)]) >= kHitsOfBody;
}

}  // namespace changedet::lidar
