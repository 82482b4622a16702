#include <algorithm>
#include <cmath>

#include "camera/camera.hpp"
#include "facade/arguments.hpp"
#include "facade/map_impl.hpp"
#include "lidar/lidar.hpp"
#include "store/draft.hpp"

namespace changedet {
namespace {

/// A region of a place that was forgotten is left out.
std::vector<store::Edit> with_places_renumbered(std::vector<store::Edit> edits,
                                                const camera::NewPlaceIds& new_ids) {
  std::vector<store::Edit> kept;
  for (store::Edit& edit : edits) {
    auto* region = std::get_if<store::NamedRegion>(&edit.body);
    if (region != nullptr && region->in_picture) {
      const auto found = new_ids.find(region->in_picture->place);
      if (found == new_ids.end()) continue;
      region->in_picture->place = found->second;
    }
    kept.push_back(std::move(edit));
  }
  return kept;
}

void merge_into(store::Draft& target, const store::Snapshot& source, Placement placement) {
  auto accepted = store::edits_for(source.edits(), Sensor::camera).accepted;
  // Edits and camera places are stored in the source's frame, and would be left behind in it.
  const bool can_move = source.edits().empty() && !has_part(source.blobs(), Sensor::camera);
  lidar::merge(source.blobs(), target.blobs(), can_move ? placement : Placement::as_given);
  const auto new_ids = camera::merge(source.blobs(), target.blobs(), accepted);

  std::vector<store::Edit> edits = source.edits();
  auto rewritten = accepted.begin();
  for (store::Edit& edit : edits) {
    auto* old = std::get_if<AcceptedEvidence>(&edit.body);
    if (old != nullptr && old->change.sensor == Sensor::camera) *old = std::move(*rewritten++);
  }
  store::add_edits(target.database(), with_places_renumbered(std::move(edits), new_ids));
}

std::string plan_of(const Box& box) {
  const auto whole = [](double value) { return std::to_string(std::llround(value)); };
  return "x " + whole(box.min.x) + " to " + whole(box.max.x) + ", y " + whole(box.min.y) + " to " +
         whole(box.max.y);
}

/// One that is far off is in other coordinates, and would silently ignore nothing.
void require_near_map(const Box& region, const BlobStore& blobs,
                      const std::filesystem::path& path) {
  constexpr double kNearM = 100;
  if (!has_part(blobs, Sensor::lidar)) return;
  const Box plan = lidar::describe(blobs).bounds;
  const Box flat{{region.min.x, region.min.y, 0}, {region.max.x, region.max.y, 0}};
  if (plan.empty() || plan.grown(kNearM).overlaps(flat)) return;
  throw store::file_error(ErrorCode::invalid_argument, path,
                          "the region (" + plan_of(region) + ") is nowhere near the map (" +
                              plan_of(plan) + "); give it in metres, in the map's frame");
}

}  // namespace

std::vector<AcceptedEvidence> decode_patches(const std::vector<Patch>& patches,
                                             const store::Database& map) {
  const auto lineage = store::read_lineage(map);
  std::vector<AcceptedEvidence> decoded;
  for (const Patch& patch : patches) {
    auto [map_id, accepted] = store::decode_patch(patch.bytes);
    if (std::find(lineage.begin(), lineage.end(), map_id) == lineage.end()) {
      throw map.error(ErrorCode::mismatch,
                      "change " + std::to_string(accepted.change.id) + " was found on another map");
    }
    decoded.push_back(std::move(accepted));
  }
  return decoded;
}

Map::Map(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

Map Map::open(const std::filesystem::path& path) { return Map(std::make_shared<Impl>(path)); }

Map Map::merge(const std::vector<std::filesystem::path>& sources, const std::filesystem::path& path,
               WriteMode mode, Placement placement) {
  if (sources.empty()) throw Error(ErrorCode::invalid_argument, "there are no maps to merge");
  store::Draft draft(path, mode);
  for (const auto& source : sources) {
    const store::Snapshot snapshot(source);
    try {
      merge_into(draft, snapshot, placement);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::mismatch && error.code() != ErrorCode::unsupported) throw;
      throw store::file_error(error.code(), source, std::string("cannot merge: ") + error.what());
    }
  }
  draft.commit();
  return open(path);
}

const std::filesystem::path& Map::path() const { return impl_->path; }

MapInfo Map::info() const {
  const auto snapshot = impl_->refresh();
  MapInfo info;
  info.id = snapshot->id();
  info.format = snapshot->format();
  info.bytes = snapshot->bytes();
  if (has_part(snapshot->blobs(), Sensor::lidar)) info.lidar = lidar::describe(snapshot->blobs());
  if (has_part(snapshot->blobs(), Sensor::camera))
    info.camera = camera::describe(snapshot->blobs());
  for (const store::Edit& edit : snapshot->edits()) {
    if (const auto* region = std::get_if<store::NamedRegion>(&edit.body)) {
      info.ignored.push_back({edit.id, edit.time, region->name, region->box, region->polygons});
      if (region->in_picture) info.ignored.back().place = region->in_picture->place;
    } else {
      const auto& accepted = std::get<AcceptedEvidence>(edit.body);
      info.accepted.push_back({edit.id, edit.time, accepted.change, accepted.either});
    }
  }
  return info;
}

std::vector<std::int64_t> Map::accept(const std::vector<Patch>& patches, Accept what) {
  const store::EditTransaction transaction(impl_->file());
  std::vector<store::Edit> edits;
  for (AcceptedEvidence& accepted : decode_patches(patches, transaction.database())) {
    accepted.either = what == Accept::either;
    edits.push_back({0, {}, std::move(accepted)});
  }
  return impl_->commit(transaction, edits);
}

std::int64_t Map::ignore(const Box& region, const std::string& name) {
  check_argument(region);
  require_near_map(region, impl_->refresh()->blobs(), path());
  const store::EditTransaction transaction(impl_->file());
  return impl_->commit(transaction, {{0, {}, store::NamedRegion{name, region}}}).front();
}

std::vector<std::int64_t> Map::ignore_zones(const std::vector<Zone>& zones) {
  const auto snapshot = impl_->refresh();
  std::vector<store::Edit> edits;
  for (const Zone& zone : zones) {
    if (zone.polygons.empty()) throw Error(ErrorCode::invalid_argument, "a zone has no polygon");
    Box bounds;
    for (const Polygon& polygon : zone.polygons) {
      check_argument(polygon);
      const Box box = polygon.bounds();
      bounds.extend(box.min);
      bounds.extend(box.max);
    }
    require_near_map(bounds, snapshot->blobs(), path());
    edits.push_back({0, {}, store::NamedRegion{zone.name, bounds, zone.polygons}});
  }
  const store::EditTransaction transaction(impl_->file());
  return impl_->commit(transaction, edits);
}

std::int64_t Map::ignore_in_picture(std::int64_t place, const Box& pixels,
                                    const std::string& name) {
  const Box flat{{pixels.min.x, pixels.min.y, 0}, {pixels.max.x, pixels.max.y, 0}};
  check_argument(flat);
  const auto snapshot = impl_->refresh();
  require_part(snapshot->blobs(), Sensor::camera, path());
  const store::NamedRegion region{
      name, flat, {}, camera::picture_region(snapshot->blobs(), place, flat)};
  const store::EditTransaction transaction(impl_->file());
  return impl_->commit(transaction, {{0, {}, region}}).front();
}

void Map::undo(std::int64_t edit_id) {
  const store::EditTransaction transaction(impl_->file());
  if (!store::remove_edit(transaction.database(), edit_id)) {
    throw store::file_error(ErrorCode::invalid_argument, path(),
                            "there is no edit " + std::to_string(edit_id));
  }
  transaction.commit();
  impl_->refresh();
}

void Map::forget_visit(std::int64_t place, int visit) {
  store::Draft draft(impl_->file(), WriteMode::extend);
  require_part(draft.blobs(), Sensor::camera, path());
  camera::forget_visit(draft.blobs(), place, visit);
  draft.commit();
  impl_->refresh();
}

std::vector<Vec3d> Map::points(const Box& region) const {
  if (region.empty()) return {};
  check_argument(region);
  const auto snapshot = impl_->last();
  if (!has_part(snapshot->blobs(), Sensor::lidar)) return {};
  return lidar::points_in(snapshot->blobs(), store::edits_for(snapshot->edits(), Sensor::lidar),
                          region);
}

Image Map::picture(std::int64_t place) const {
  const auto snapshot = impl_->last();
  require_part(snapshot->blobs(), Sensor::camera, path());
  return camera::picture(snapshot->blobs(), place);
}

}  // namespace changedet
