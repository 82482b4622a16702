/* A C99 caller that names only a scan's first fields, and so gives no struct_size. */
#include <changedet.h>

changedet_status detect_unsized_scan(changedet_detector* detector, const void* points, size_t count,
                                     size_t stride, const double* pose,
                                     const changedet_result** result) {
  changedet_scan scan = (changedet_scan){.points = changedet_points_xyz(points, count, stride),
                                         .world_from_sensor = pose};
  scan.points.intensity_type = CHANGEDET_SCALAR_FLOAT32;
  scan.points.intensity_offset = 3 * sizeof(float);
  return changedet_detector_detect_scan(detector, &scan, result);
}
