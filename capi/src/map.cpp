#include <algorithm>

#include "handles.hpp"
#include "struct_size.hpp"

using namespace changedet;
using namespace changedet::capi;

namespace {

void give_ids(const std::vector<std::int64_t>& ids, int64_t* edit_ids) {
  if (edit_ids != nullptr) std::copy(ids.begin(), ids.end(), edit_ids);
}

Patch patch_from(const changedet_patch& patch) {
  const auto* bytes = static_cast<const std::uint8_t*>(required(patch.data, "a patch's data"));
  return {Bytes(bytes, bytes + patch.size)};
}

Accept accept_from(const std::vector<changedet_patch>& patches) {
  const std::int32_t either = patches.empty() ? 0 : patches.front().either;
  for (const changedet_patch& patch : patches) {
    if (patch.either != either) refuse("patches that are accepted together must agree in either");
  }
  return enum_from(either, Accept::either, "a patch's either");
}

const changedet_info* lend_info(LentInfo& lent) {
  const MapInfo& info = lent.info;
  for (const AcceptedChange& edit : info.accepted) {
    lent.accepted.push_back(
        {edit.edit_id, edit.time.c_str(), to_c(edit.change, lent.footprints), edit.either ? 1 : 0});
  }
  for (const IgnoredRegion& edit : info.ignored) {
    lent.ignored.push_back({edit.edit_id, edit.time.c_str(), edit.name.c_str(), to_c(edit.box),
                            edit.place.value_or(-1)});
    lent.polygons.push_back(edit.polygons.size());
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
               array_of(lent.accepted),
               lent.accepted.size(),
               array_of(lent.ignored),
               lent.ignored.size(),
               array_of(lent.polygons)};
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

changedet_status changedet_map_read_patch(changedet_map* map, const char* folder,
                                          uint64_t change_id, changedet_patch* patch) {
  return guarded([&] {
    auto& lent = cleared(patch, "patch");
    auto& self = *required(map, "map");
    self.patch = read_patches(required(folder, "folder"), {change_id}).front();
    lent = to_c(self.patch);
  });
}

changedet_status changedet_map_accept(changedet_map* map, const changedet_patch* patches,
                                      size_t count, int64_t* edit_ids) {
  return guarded([&] {
    const std::vector<changedet_patch> given = read_structs(patches, count, "patches");
    std::vector<Patch> copies(given.size());
    std::transform(given.begin(), given.end(), copies.begin(), patch_from);
    give_ids(required(map, "map")->map.accept(copies, accept_from(given)), edit_ids);
  });
}

changedet_status changedet_map_accept_recorded(changedet_map* map, const char* folder,
                                               const uint64_t* change_ids, size_t count,
                                               int64_t* edit_ids) {
  return guarded([&] {
    const auto ids = span_from(change_ids, count, "change_ids");
    const auto patches = read_patches(required(folder, "folder"), {ids.begin(), ids.end()});
    give_ids(required(map, "map")->map.accept(patches), edit_ids);
  });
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
    auto& answer = cleared(covered, "covered");
    answer = required(map, "map")->map.covers(patch_from(read_struct(patch, "patch")));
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
    *xyz = reinterpret_cast<const double*>(array_of(self.points));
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
