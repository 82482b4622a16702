// Simulated frames as a C caller would pass them.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "changedet.h"
#include "support/patrol.hpp"

namespace changedet::test {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

inline std::array<double, 16> matrix_of(const Pose& pose) {
  std::array<double, 16> matrix{};
  std::copy_n(pose.rows().begin(), 12, matrix.begin());
  matrix[15] = 1;
  return matrix;
}

inline changedet_scan scan_of(const changedet_points& points, const double* world_from_sensor) {
  changedet_scan scan{};
  scan.points = points;
  scan.world_from_sensor = world_from_sensor;
  scan.struct_size = sizeof scan;
  return scan;
}

/// Packed as a PointCloud2 may be: an odd stride, fields out of order, and nothing aligned.
class PackedScan {
 public:
  explicit PackedScan(const sim::Sweep& sweep)
      : pose_(matrix_of(sweep.world_from_sensor)), bytes_(sweep.points.size() * kStride) {
    char* point = bytes_.data();
    for (const sim::Return& hit : sweep.points) {
      std::memcpy(point + 1, &hit.intensity, 4);
      std::memcpy(point + 7, &hit.position, 12);
      point += kStride;
    }
  }

  changedet_scan view() const {
    const changedet_points points{bytes_.data(),
                                  bytes_.size() / kStride,
                                  kStride,
                                  7,
                                  11,
                                  15,
                                  CHANGEDET_SCALAR_FLOAT32,
                                  1,
                                  0,
                                  0};
    return scan_of(points, pose_.data());
  }

 private:
  static constexpr std::size_t kStride = 19;
  std::array<double, 16> pose_;
  std::vector<char> bytes_;
};

/// Maps the patrol's first drive. Null if any step fails.
inline Owned<changedet_map> map_in_c(const std::filesystem::path& path,
                                     const changedet_options* options = nullptr) {
  changedet_mapper* mapper = nullptr;
  changedet_mapper_create(path.c_str(), options, CHANGEDET_CREATE, &mapper);
  for (const sim::Sweep& sweep : patrol().before) {
    const PackedScan packed(sweep);
    const changedet_scan scan = packed.view();
    changedet_mapper_add_scan(mapper, &scan);
  }
  changedet_mapper_finish(mapper);
  changedet_mapper_free(mapper);
  changedet_map* map = nullptr;
  changedet_map_open(path.c_str(), &map);
  return {map, changedet_map_free};
}

inline Owned<changedet_detector> detector_in_c(const changedet_map* map,
                                               const changedet_options* options = nullptr) {
  changedet_detector* detector = nullptr;
  changedet_detector_create(map, options, &detector);
  return {detector, changedet_detector_free};
}

/// Null if the call fails.
inline const changedet_result* detect_in_c(changedet_detector* detector, const sim::Sweep& sweep) {
  const PackedScan packed(sweep);
  const changedet_scan scan = packed.view();
  const changedet_result* result = nullptr;
  changedet_detector_detect_scan(detector, &scan, &result);
  return result;
}

}  // namespace changedet::test
