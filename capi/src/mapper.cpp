#include "handles.hpp"

using namespace changedet;
using namespace changedet::capi;

changedet_status changedet_mapper_create(const char* path, const changedet_options* options,
                                         int32_t write_mode, changedet_mapper** mapper) {
  return guarded([&] {
    auto& made = cleared(mapper, "mapper");
    made = new changedet_mapper{
        Mapper(required(path, "path"), options_from(options), mode_from(write_mode))};
  });
}

changedet_status changedet_mapper_add_scan(changedet_mapper* mapper, const changedet_scan* scan) {
  return guarded([&] {
    std::vector<CalibratedImage> images;
    required(mapper, "mapper")->mapper.add(scan_from(scan, images));
  });
}

changedet_status changedet_mapper_add_photo(changedet_mapper* mapper,
                                            const changedet_photo* photo) {
  return guarded([&] { required(mapper, "mapper")->mapper.add(photo_from(photo)); });
}

changedet_status changedet_mapper_add_cloud(changedet_mapper* mapper,
                                            const changedet_points* points,
                                            const double* world_from_cloud) {
  return guarded([&] {
    const Pose pose = world_from_cloud ? pose_from(world_from_cloud, "world_from_cloud") : Pose{};
    required(mapper, "mapper")->mapper.add_cloud(from_c(*required(points, "points")), pose);
  });
}

changedet_status changedet_mapper_finish(changedet_mapper* mapper) {
  return guarded([&] {
    auto& self = *required(mapper, "mapper");
    const Map map = self.mapper.finish();
    self.text = summary_text(map, self.mapper.summary());
  });
}

changedet_status changedet_mapper_summary(changedet_mapper* mapper,
                                          changedet_mapping_summary* summary) {
  return guarded([&] {
    auto& lent = cleared(summary, "summary");
    const auto& self = *required(mapper, "mapper");
    if (self.text.empty()) refuse("the mapper has not finished");
    const MappingSummary found = self.mapper.summary();
    lent = {found.scans, found.scans_left_out, found.sharpness_m, self.text.c_str()};
  });
}

void changedet_mapper_free(changedet_mapper* mapper) { delete mapper; }
