#include <algorithm>

#include "handles.hpp"

using namespace changedet;
using namespace changedet::capi;

namespace {

template <class Read>
changedet_status accept_patches(changedet_map* map, Accept what, int64_t* edit_ids,
                                const Read& read) {
  return guarded([&] {
    const auto ids = required(map, "map")->map.accept(read(), what);
    if (edit_ids != nullptr) std::copy(ids.begin(), ids.end(), edit_ids);
  });
}

std::vector<Patch> given_patches(const changedet_patch* patches, size_t count) {
  std::vector<Patch> copies;
  for (const changedet_patch& patch : span_from(patches, count, "patches")) {
    const auto* bytes = static_cast<const std::uint8_t*>(required(patch.data, "a patch's data"));
    copies.push_back({Bytes(bytes, bytes + patch.size)});
  }
  return copies;
}

std::vector<Patch> recorded_patches(const char* folder, const uint64_t* change_ids, size_t count) {
  const auto ids = span_from(change_ids, count, "change_ids");
  return read_patches(required(folder, "folder"), {ids.begin(), ids.end()});
}

const changedet_info* lend_info(LentInfo& lent) {
  const MapInfo& info = lent.info;
  for (const AcceptedChange& edit : info.accepted) {
    lent.accepted.push_back({edit.edit_id, edit.time.c_str(), to_c(edit.change)});
    lent.either.push_back(edit.either ? 1 : 0);
  }
  for (const IgnoredRegion& edit : info.ignored) {
    lent.ignored.push_back({edit.edit_id, edit.time.c_str(), edit.name.c_str(), to_c(edit.box)});
    lent.polygons.push_back(edit.polygons.size());
    lent.places.push_back(edit.place.value_or(-1));
  }
  lent.view = {info.id.c_str(),
               info.format,
               info.bytes,
               info.lidar.voxel_size_m,
               info.lidar.tiles,
               info.lidar.views,
               to_c(info.lidar.bounds),
               info.camera.model.c_str(),
               info.camera.places,
               info.camera.visits,
               lent.accepted.data(),
               lent.accepted.size(),
               lent.ignored.data(),
               lent.ignored.size(),
               lent.either.data(),
               lent.polygons.data(),
               lent.places.data()};
  return &lent.view;
}

}  // namespace

changedet_status changedet_map_open(const char* path, changedet_map** map) {
  return guarded([&] {
    auto& made = cleared(map, "map");
    made = new changedet_map{Map::open(required(path, "path"))};
  });
}

void changedet_map_free(changedet_map* map) { delete map; }

changedet_status changedet_map_accept(changedet_map* map, const changedet_patch* patches,
                                      size_t count, int64_t* edit_ids) {
  return accept_patches(map, Accept::new_state, edit_ids,
                        [&] { return given_patches(patches, count); });
}

changedet_status changedet_map_accept_recorded(changedet_map* map, const char* folder,
                                               const uint64_t* change_ids, size_t count,
                                               int64_t* edit_ids) {
  return accept_patches(map, Accept::new_state, edit_ids,
                        [&] { return recorded_patches(folder, change_ids, count); });
}

changedet_status changedet_map_accept_either(changedet_map* map, const changedet_patch* patches,
                                             size_t count, int64_t* edit_ids) {
  return accept_patches(map, Accept::either, edit_ids,
                        [&] { return given_patches(patches, count); });
}

changedet_status changedet_map_accept_either_recorded(changedet_map* map, const char* folder,
                                                      const uint64_t* change_ids, size_t count,
                                                      int64_t* edit_ids) {
  return accept_patches(map, Accept::either, edit_ids,
                        [&] { return recorded_patches(folder, change_ids, count); });
}

changedet_status changedet_map_ignore_geojson(changedet_map* map, const char* path,
                                              const char* name, const int64_t** edit_ids,
                                              size_t* count) {
  return guarded([&] {
    lend_array(
        edit_ids, count, "edit_ids", [&]() -> auto& {
          auto& self = *required(map, "map");
          return self.edit_ids =
                     self.map.ignore_zones(read_zones(required(path, "path"), or_empty(name)));
        });
  });
}

changedet_status changedet_map_ignore(changedet_map* map, const changedet_box* region,
                                      const char* name, int64_t* edit_id) {
  return guarded([&] {
    const Box box = from_c(*required(region, "region"));
    const std::int64_t id = required(map, "map")->map.ignore(box, or_empty(name));
    if (edit_id != nullptr) *edit_id = id;
  });
}

changedet_status changedet_map_ignore_in_picture(changedet_map* map, int64_t place,
                                                 const changedet_box* pixels, const char* name,
                                                 int64_t* edit_id) {
  return guarded([&] {
    const Box box = from_c(*required(pixels, "pixels"));
    const std::int64_t id = required(map, "map")->map.ignore_in_picture(place, box, or_empty(name));
    if (edit_id != nullptr) *edit_id = id;
  });
}

changedet_status changedet_map_covers(changedet_map* map, const changedet_patch* patch,
                                      int32_t* covered) {
  return guarded([&] {
    *required(covered, "covered") = required(map, "map")->map.covers(given_patches(patch, 1)[0]);
  });
}

changedet_status changedet_map_undo(changedet_map* map, int64_t edit_id) {
  return guarded([&] { required(map, "map")->map.undo(edit_id); });
}

changedet_status changedet_map_forget_visit(changedet_map* map, int64_t place, int32_t visit) {
  return guarded([&] { required(map, "map")->map.forget_visit(place, visit); });
}

changedet_status changedet_map_merge(const char* const* sources, size_t count, const char* path,
                                     int32_t write_mode) {
  return guarded([&] {
    std::vector<std::filesystem::path> paths;
    for (const char* source : span_from(sources, count, "sources")) {
      paths.emplace_back(required(source, "a source"));
    }
    Map::merge(paths, required(path, "path"), mode_from(write_mode & ~CHANGEDET_MOVE_MAPS),
               (write_mode & CHANGEDET_MOVE_MAPS) != 0 ? Placement::search : Placement::as_given);
  });
}

changedet_status changedet_map_info(changedet_map* map, const changedet_info** info) {
  return guarded([&] {
    auto& lent = cleared(info, "info");
    auto& self = *required(map, "map");
    self.info = {{}, self.map.info()};
    lent = lend_info(self.info);
  });
}

changedet_status changedet_map_points(changedet_map* map, const changedet_box* region,
                                      const double** xyz, size_t* count) {
  return guarded([&] {
    cleared(xyz, "xyz");
    cleared(count, "count");
    auto& self = *required(map, "map");
    self.points = self.map.points(from_c(*required(region, "region")));
    *xyz = reinterpret_cast<const double*>(self.points.data());
    *count = self.points.size();
  });
}

changedet_status changedet_map_picture(changedet_map* map, int64_t place,
                                       changedet_image* picture) {
  return guarded([&] {
    auto& lent = cleared(picture, "picture");
    auto& self = *required(map, "map");
    self.picture = self.map.picture(place);
    lent = to_c(self.picture);
  });
}
