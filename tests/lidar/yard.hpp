// A small simulated site, and drives through it, for testing the lidar pipeline end to end.
#pragma once

#include <algorithm>
#include <sstream>

#include "changedet/changedet.hpp"
#include "sim/scenario.hpp"
#include "sim/sites/props.hpp"
#include "sim/sites/structures.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {

/// Open ground for |y| < 9, between buildings and trees. The route runs from x = 0 to 6.
inline sim::Drive yard_drive(std::uint64_t seed = 1) {
  sim::Drive drive;
  drive.scene.add(sim::make_building(14, 6, 1), 2, 16);
  drive.scene.add(sim::make_building(9, 6, 2), 8, -17, 0.4);
  drive.scene.add(sim::make_building(16, 5, 3), 24, 1, 1.4);
  drive.scene.add(sim::make_tree(4), -8, -11);
  drive.scene.add(sim::make_lamp(5), -6, 10);
  drive.lidar.columns = 720;
  drive.route = sim::straight_route(drive.scene, 0, 6, 1.5);
  drive.seed = seed;
  return drive;
}

/// The same site on another day, with other noise and a little to the side.
inline sim::Drive later(sim::Drive drive) {
  drive.seed += 1000;
  drive.movers.clear();
  drive.route = sim::straight_route(drive.scene, 0.3, 6.3, 1.5, 0.3);
  return drive;
}

inline std::string listed(const std::vector<Change>& changes) {
  std::ostringstream text;
  for (const Change& change : changes) {
    const Vec3d at = change.box.centre(), size = change.box.size();
    text << name_of(change.kind) << ' ' << change.confidence << " at " << at.x << ' ' << at.y << ' '
         << at.z << ", " << size.x << " x " << size.y << " x " << size.z << '\n';
  }
  return text.str();
}

struct Outcome {
  std::vector<ScanResult> frames;
  std::vector<Change> changes;
  std::vector<Patch> patches;

  /// The kinds of the changes whose middle lies within `box`, give or take 30 cm.
  std::vector<ChangeKind> kinds_in(const Box& box) const {
    std::vector<ChangeKind> kinds;
    for (const Change& change : changes) {
      if (box.grown(0.3).contains(change.box.centre())) kinds.push_back(change.kind);
    }
    return kinds;
  }

  std::size_t frames_with(FrameStatus status) const {
    return std::count_if(frames.begin(), frames.end(),
                         [&](const ScanResult& frame) { return frame.status == status; });
  }
};

inline std::vector<ChangeKind> just(ChangeKind kind) { return {kind}; }

class MappedSite {
 public:
  explicit MappedSite(const sim::Drive& drive, bool coloured = false)
      : coloured_(coloured), map_(make(drive)) {}

  Map map() const { return map_; }

  Outcome detect(const sim::Drive& drive, const Options& options = {}) const {
    return detect(drive, options, [](sim::Sweep&) {});
  }

  /// `edit` may spoil each sweep first.
  template <class Edit>
  Outcome detect(const sim::Drive& drive, const Options& options, Edit edit) const {
    Detector detector(map_, options);
    Outcome outcome;
    for (std::size_t i = 0; i < drive.size(); ++i) {
      sim::Sweep sweep = drive.sweep(i);
      edit(sweep);
      outcome.frames.push_back(detector.detect(sweep.scan(coloured_)));
    }
    outcome.changes = detector.changes();
    for (const Change& change : outcome.changes)
      outcome.patches.push_back(detector.patch(change.id));
    return outcome;
  }

 private:
  Map make(const sim::Drive& drive) const {
    Mapper mapper(folder_ / "site.cdmap");
    for (std::size_t i = 0; i < drive.size(); ++i) mapper.add(drive.sweep(i).scan(coloured_));
    return mapper.finish();
  }

  TempDir folder_;
  bool coloured_;
  Map map_;
};

}  // namespace changedet::test
