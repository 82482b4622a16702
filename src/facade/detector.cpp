#include <algorithm>
#include <set>
#include <utility>

#include "camera/camera.hpp"
#include "facade/arguments.hpp"
#include "facade/earlier_changes.hpp"
#include "facade/map_impl.hpp"
#include "facade/routine_format.hpp"
#include "lidar/lidar.hpp"

namespace changedet {
namespace {

/// A camera's boxes are in the pixels of different photos, so its changes go by their ids.
bool is_accepted_by_id(const Change& change, const MapEdits& edits) {
  return std::any_of(edits.accepted.begin(), edits.accepted.end(), [&](const auto& edit) {
    return edit.change.id == change.id && edit.change.kind == change.kind &&
           edit.change.box.overlaps(change.box);
  });
}

EarlierChanges earlier_changes(const History& history, const store::Snapshot& map,
                               const MapEdits& lidar_edits, const MapEdits& camera_edits) {
  if (history.open.empty()) return EarlierChanges({});
  std::vector<AcceptedEvidence> open;
  std::vector<Change> closed;
  for (AcceptedEvidence& earlier : decode_patches(history.open, map.database())) {
    Change& change = earlier.change;
    lidar::EarlierState state;
    if (change.sensor == Sensor::lidar) state = lidar::state_of(earlier, map.blobs(), lidar_edits);
    change.footprint = std::move(state.footprint);
    if (state.is_closed ||
        (change.sensor == Sensor::camera && is_accepted_by_id(change, camera_edits))) {
      closed.push_back(change);
    } else {
      open.push_back(std::move(earlier));
    }
  }
  return EarlierChanges(std::move(open), std::move(closed));
}

Routine routine_since(const History& history, const store::Snapshot& map, int patrols) {
  return {patrols > 0 ? decode_routine(history.routine, map.database()) : RoutineHistory{},
          static_cast<std::uint32_t>(patrols)};
}

std::uint64_t id_of(const Change& change) { return change.id; }
std::uint64_t id_of(const Passer& passer) { return passer.change.id; }

template <class Item>
std::vector<Item> sorted_by_id(std::vector<Item> items) {
  std::sort(items.begin(), items.end(), [](auto& a, auto& b) { return id_of(a) < id_of(b); });
  return items;
}

}  // namespace

bool Map::covers(const Patch& patch) const {
  const auto map = impl_->last();
  return earlier_changes({{patch}}, *map, store::edits_for(map->edits(), Sensor::lidar),
                         store::edits_for(map->edits(), Sensor::camera))
      .open()
      .empty();
}

struct Detector::Impl {
  Impl(Map::Impl& map, Options chosen, const History& since)
      : path(map.path),
        snapshot(map.refresh()),
        options(std::move(chosen)),
        earlier(earlier_changes(since, *snapshot, lidar_edits, camera_edits)),
        ids(std::max(since.last_id, earlier.last_id()),
            [this](const Change& change, const ChangeIds::IsSame& likeness) {
              return earlier.claim(change, likeness);
            }),
        routine(routine_since(since, *snapshot, options.routine_patrols)) {}

  // Each half is made on first use, so that a map with both costs only what is asked of it.
  lidar::Detector& lidar() {
    if (!lidar_half) {
      require_part(snapshot->blobs(), Sensor::lidar, path);
      auto made = lidar::make_detector(lidar_context);
      for (const AcceptedEvidence& old : earlier.open()) {
        if (old.change.sensor == Sensor::lidar) made->watch(old);
      }
      lidar_half = std::move(made);
    }
    return *lidar_half;
  }

  camera::Detector& camera() {
    if (!camera_half) {
      require_part(snapshot->blobs(), Sensor::camera, path);
      camera_half = camera::make_detector(camera_context);
    }
    return *camera_half;
  }

  template <class Half, class Frame>
  auto& detect(Half& half, const Frame& frame) {
    auto& result = half.detect(frame);
    // A recorder gets them with the frame, so that draining them takes nothing from its result.
    result.passers = half.drain_passers();
    ended_passers.insert(ended_passers.end(), result.passers.begin(), result.passers.end());
    return result;
  }

  void flag_routine(ScanResult& result) {
    routine.update(lidar_half->tracker(), lidar_half->visits());
    for (Change& change : result.changes) change.routine = routine.is_routine(change.id);
    for (Event& event : result.events) {
      event.change.routine = routine.is_routine(event.change.id);
      if (event.kind == EventKind::ended) routine.forget(event.change.id);
    }
  }

  /// Only what rays have shown to be gone teaches; what was accepted or ignored does not.
  Bytes routine_after(const std::vector<MarkedChange>& marks) const {
    std::set<std::uint64_t> continued;
    std::vector<std::uint64_t> left, not_seen;
    for (const MarkedChange& marked : marks) {
      if (marked.mark == Mark::still_there) continued.insert(marked.earlier_id);
      if (marked.mark == Mark::not_seen) not_seen.push_back(marked.change.id);
    }
    for (const AcceptedEvidence& old : earlier.open()) {
      if (continued.count(old.change.id) == 0 && is_resolved(old)) left.push_back(old.change.id);
    }
    return encode_routine(routine.history(left, not_seen), snapshot->id());
  }

  /// Adds to `all` the list that `ask` gets from each half.
  template <class Item, class Ask>
  std::vector<Item> gather(std::vector<Item> all, const Ask& ask) const {
    const auto add = [&](const std::vector<Item>& items) {
      all.insert(all.end(), items.begin(), items.end());
    };
    if (lidar_half) add(ask(*lidar_half));
    if (camera_half) add(ask(*camera_half));
    return sorted_by_id(std::move(all));
  }

  bool is_resolved(const AcceptedEvidence& old) const {
    if (old.change.sensor == Sensor::lidar) return lidar_half && lidar_half->has_compared(old);
    return camera_half && camera_half->has_compared(old);
  }

  Succession succession_of(const Change& change) const {
    if (change.sensor == Sensor::lidar) return lidar_half->succession_of(change.id);
    return {
        [id = change.id](const AcceptedEvidence& old) { return old.change.id == id ? 1.0 : 0.0; },
        [](const AcceptedEvidence&) { return false; }};
  }

  Patch patch_of(const MarkedChange& marked) const {
    Change change = marked.change;
    change.first_seen.time_s = marked.since_s;
    Bytes evidence = !marked.stands()                 ? earlier.find(change.id)->evidence
                     : change.sensor == Sensor::lidar ? lidar_half->evidence(change.id)
                                                      : camera_half->evidence(change.id);
    return {store::encode_patch({snapshot->id(), {change, std::move(evidence)}})};
  }

  const std::filesystem::path path;
  const std::shared_ptr<const store::Snapshot> snapshot;
  const Options options;
  const MapEdits lidar_edits = store::edits_for(snapshot->edits(), Sensor::lidar);
  const MapEdits camera_edits = store::edits_for(snapshot->edits(), Sensor::camera);
  Workers workers{options.threads};
  EarlierChanges earlier;
  ChangeIds ids;
  Routine routine;
  const DetectionContext lidar_context{snapshot->blobs(), lidar_edits, options, workers, ids};
  const DetectionContext camera_context{snapshot->blobs(), camera_edits, options, workers, ids};
  std::unique_ptr<lidar::Detector> lidar_half;
  std::unique_ptr<camera::Detector> camera_half;
  std::vector<Passer> ended_passers;
};

Detector::Detector(const Map& map, const Options& options, const History& since) {
  options.validate();
  impl_ = std::make_unique<Impl>(*map.impl_, options, since);
}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

ScanResult& Detector::detect(const Scan& scan) {
  check_argument(scan);
  ScanResult& result = impl_->detect(impl_->lidar(), scan);
  impl_->flag_routine(result);
  return result;
}

PhotoResult& Detector::detect(const Photo& photo) {
  check_argument(photo);
  return impl_->detect(impl_->camera(), photo);
}

std::vector<Change> Detector::changes() const {
  auto all = impl_->gather<Change>({}, [](const auto& half) { return half.changes(); });
  for (Change& change : all) change.routine = impl_->routine.is_routine(change.id);
  return all;
}

std::vector<Passer> Detector::passers() const {
  return impl_->gather(impl_->ended_passers, [](const auto& half) { return half.passers(); });
}

std::vector<Passer> Detector::drain_passers() {
  return sorted_by_id(std::exchange(impl_->ended_passers, {}));
}

Coverage Detector::coverage(Sensor sensor) const {
  if (sensor == Sensor::lidar)
    return impl_->lidar_half ? impl_->lidar_half->coverage() : Coverage{};
  return impl_->camera_half ? impl_->camera_half->coverage() : Coverage{};
}

Coverage Detector::coverage() const {
  if (!impl_->lidar_half) return coverage(Sensor::camera);
  Coverage both = coverage(Sensor::lidar);
  if (impl_->camera_half)
    both.compared = std::min(both.compared, coverage(Sensor::camera).compared);
  return both;
}

std::optional<Pose> Detector::map_from_drive() const {
  return impl_->lidar_half ? impl_->lidar_half->map_from_drive() : std::nullopt;
}

std::vector<MarkedChange> Detector::marks() const {
  std::vector<MarkedChange> all = impl_->earlier.mark(
      changes(), [&](const Change& change) { return impl_->succession_of(change); },
      [&](const AcceptedEvidence& old) { return impl_->is_resolved(old); });
  for (MarkedChange& marked : all) {
    if (!marked.stands()) marked.change.routine = impl_->routine.was_routine(marked.change.id);
  }
  return all;
}

History Detector::history() const {
  const std::vector<MarkedChange> all = marks();
  History history{{}, impl_->ids.last(), impl_->routine_after(all)};
  for (const MarkedChange& marked : all) {
    if (marked.mark != Mark::resolved) history.open.push_back(impl_->patch_of(marked));
  }
  return history;
}

Patch Detector::patch(std::uint64_t change_id) const {
  for (const Change& change : changes()) {
    if (change.id == change_id)
      return impl_->patch_of(impl_->earlier.mark(change, impl_->succession_of(change)));
  }
  throw Error(ErrorCode::invalid_argument, "there is no change " + std::to_string(change_id));
}

}  // namespace changedet
