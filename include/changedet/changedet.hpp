// The facade: a `Mapper` makes a `Map` from one drive, and a `Detector` compares later drives to
// it.
//
// Every failure is a `changedet::Error`, and a call refused for its arguments leaves the object
// usable. One thread at a time may use an object; different objects are independent.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/error.hpp"
#include "changedet/core/export.hpp"
#include "changedet/core/frames.hpp"
#include "changedet/core/results.hpp"
#include "changedet/core/write_mode.hpp"
#include "changedet/history.hpp"
#include "changedet/map_info.hpp"
#include "changedet/options.hpp"

namespace changedet {

CHANGEDET_EXPORT const char* version();

enum class Accept {
  new_state,  ///< The change becomes the normal state, so its undoing is a change.
  either,     ///< The states before and after it are both normal, as for a door.
};

/// Polygons that are ignored as one edit.
struct Zone {
  std::string name;
  std::vector<Polygon> polygons;
};

/// A map file. Its contents load on demand, and each edit is one transaction.
class CHANGEDET_EXPORT Map {
 public:
  static Map open(const std::filesystem::path& path);

  /// Joins maps, in the first one's frame.
  static Map merge(const std::vector<std::filesystem::path>& sources,
                   const std::filesystem::path& path, WriteMode mode = WriteMode::create,
                   Placement placement = Placement::as_given);

  const std::filesystem::path& path() const;
  MapInfo info() const;

  /// Detectors made after this no longer report these changes. Returns an edit id for each.
  std::vector<std::int64_t> accept(const std::vector<Patch>& patches,
                                   Accept what = Accept::new_state);

  /// Whether the edits cover a change, by the voxels that they share. A running detector still
  /// reports what has been accepted or ignored since it was made.
  bool covers(const Patch& patch) const;

  /// Detectors made after this report nothing inside `region`. Returns the edit's id.
  std::int64_t ignore(const Box& region, const std::string& name = {});

  /// The same for polygons. Returns an edit id for each zone.
  std::vector<std::int64_t> ignore_zones(const std::vector<Zone>& zones);

  /// The same for a rectangle of a camera place's picture, in pixels. Its z is not used.
  std::int64_t ignore_in_picture(std::int64_t place, const Box& pixels,
                                 const std::string& name = {});

  /// Takes back an `accept` or an `ignore`.
  void undo(std::int64_t edit_id);

  /// Drops one visit of a camera place, counted from 0.
  void forget_visit(std::int64_t place, int visit);

  /// The mapped lidar surface inside `region`, one point a voxel.
  std::vector<Vec3d> points(const Box& region) const;

  /// What a camera place looked like; empty if its model keeps no picture.
  Image picture(std::int64_t place) const;

 private:
  friend class Detector;
  friend class Recorder;
  struct Impl;
  explicit Map(std::shared_ptr<Impl> impl);
  std::shared_ptr<Impl> impl_;
};

/// Builds a map. The file changes only when `finish` succeeds.
class CHANGEDET_EXPORT Mapper {
 public:
  explicit Mapper(const std::filesystem::path& path, const Options& options = {},
                  WriteMode mode = WriteMode::create);
  Mapper(Mapper&&) noexcept;
  Mapper& operator=(Mapper&&) noexcept;
  ~Mapper();

  void add(const Scan& scan);
  void add(const Photo& photo);

  /// A merged cloud with no sensor positions, such as a SLAM system exports.
  void add_cloud(const PointView& points, const Pose& world_from_cloud = {});

  Map finish();

  /// How well the scans agreed with each other. It is complete once `finish` has returned.
  MappingSummary summary() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
  MappingSummary summary_;
};

/// The lines that the `map` command ends with.
CHANGEDET_EXPORT std::string summary_text(const Map& map, const MappingSummary& summary = {});

/// Compares one drive with a map, frame by frame. A result is valid until the next `detect`;
/// move from it to keep it.
class CHANGEDET_EXPORT Detector {
 public:
  /// Changes that are open in `since`, an earlier patrol of the same map, keep their ids, and
  /// those like the ones that came and went in it are `routine`.
  explicit Detector(const Map& map, const Options& options = {}, const History& since = {});
  Detector(Detector&&) noexcept;
  Detector& operator=(Detector&&) noexcept;
  ~Detector();

  ScanResult& detect(const Scan& scan);
  PhotoResult& detect(const Photo& photo);

  /// Every change of this drive that still stands, by id.
  std::vector<Change> changes() const;

  /// What came and went during this drive, by id.
  std::vector<Passer> passers() const;

  /// Hands over the passers that have ended and forgets them, so that a long run stays small.
  std::vector<Passer> drain_passers();

  /// With both sensors in use, the lower share.
  Coverage coverage() const;
  Coverage coverage(Sensor sensor) const;

  /// Carries the drive's poses into the map's frame, as of the last `ok` scan.
  std::optional<Pose> map_from_drive() const;

  /// `changes()`, and the earlier patrol's changes that are not among them, by id.
  std::vector<MarkedChange> marks() const;

  /// What the next patrol's detector takes as `since`.
  History history() const;

  /// What `Map::accept` needs for one of `changes()`.
  Patch patch(std::uint64_t change_id) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace changedet
