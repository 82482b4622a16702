// What detection answers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/geometry.hpp"
#include "changedet/core/image_view.hpp"
#include "changedet/core/polygon.hpp"
#include "changedet/core/pose.hpp"

namespace changedet {

enum class Sensor { lidar, camera };
enum class ChangeKind { appeared, disappeared, altered };

enum class FrameStatus {
  ok,
  lost,      ///< The frame could not be fitted to the map, so nothing was compared.
  unmapped,  ///< The map does not cover this place, so nothing was compared.
};

enum class PointState : std::uint16_t { unobserved, unchanged, appeared, altered };

constexpr const char* name_of(Sensor sensor) {
  return sensor == Sensor::lidar ? "lidar" : "camera";
}
constexpr const char* name_of(ChangeKind kind) {
  constexpr const char* kNames[] = {"appeared", "disappeared", "altered"};
  return kNames[static_cast<int>(kind)];
}
constexpr const char* name_of(FrameStatus status) {
  constexpr const char* kNames[] = {"ok", "lost", "unmapped"};
  return kNames[static_cast<int>(status)];
}

/// One point's answer. Its four bytes are those of a `.label` file.
struct PointLabel {
  PointState state = PointState::unobserved;
  std::uint16_t change = 0;  ///< The change's id, modulo 65,536; 0 for none.

  bool changed() const { return state == PointState::appeared || state == PointState::altered; }
};

/// A frame that showed something.
struct Sighting {
  std::uint64_t frame = 0;         ///< Counted from 0 by sensor.
  std::optional<double> time_s{};  ///< If the frame had one.
};

struct Change {
  std::uint64_t id = 0;  ///< From 1; stable for the life of a detector.
  ChangeKind kind = ChangeKind::appeared;
  Sensor sensor = Sensor::lidar;
  Box box;               ///< Lidar: metres in the map's frame. Camera: pixels of `frame`; z is 0.
  float confidence = 0;  ///< The probability that the change is real.
  std::uint64_t frame = 0;  ///< The scan or photo that showed it best, counted from 0 by sensor.
  Sighting first_seen{}, last_seen{};
  /// Lidar: its outline in the map's x and y, anticlockwise. Empty for a camera change.
  Polygon::Ring footprint{};
  /// Things like it have come and gone on this spot in earlier patrols.
  bool routine = false;
};

/// Something that came and went during the drive.
struct Passer {
  Change change;  ///< Under the id that it had while it was there. The box holds its whole path.
  std::vector<Vec3d> path;  ///< Its centre from first to last, in the box's units.
};

/// A change is in `changes()` from its `began` to its `ended`, and its id is not used again.
enum class EventKind {
  began,
  confirmed,  ///< It has stood in view for the option `confirm_after_s`.
  ended,
};

enum class EndReason {
  left,       ///< It moved on, or rays showed the spot as the map has it.
  withdrawn,  ///< Later frames took back the evidence for it.
  merged,     ///< It is part of another change.
};

constexpr const char* name_of(EndReason reason) {
  constexpr const char* kNames[] = {"left", "withdrawn", "merged"};
  return kNames[static_cast<int>(reason)];
}

constexpr const char* name_of(EventKind kind) {
  constexpr const char* kNames[] = {"began", "confirmed", "ended"};
  return kNames[static_cast<int>(kind)];
}

struct Event {
  EventKind kind = EventKind::began;
  Change change;
  std::optional<EndReason> reason{};  ///< Of `ended` only.
};

/// Directions in which a lidar should have seen mapped surface, and had next to no returns.
struct BlockedSector {
  std::uint32_t lidar = 0;
  double from_deg = 0, to_deg = 0;  ///< Anticlockwise about the sensor's z, from its x: 0 to 360.
};

struct Coverage {
  /// The share, 0 to 1, of what the map holds within the route's reach that was really compared.
  double compared = 0;
  std::vector<BlockedSector> blocked;
};

/// How well a mapping drive's scans agreed with each other.
struct MappingSummary {
  std::uint64_t scans = 0;
  std::uint64_t scans_left_out = 0;  ///< They fitted the map so far nowhere.
  double sharpness_m = 0;  ///< The typical distance of a scan's points from the map's surfaces.
};

struct StageTime {
  const char* stage = "";
  double milliseconds = 0;
};

/// How well a scan lies on the map, at the best pose that was tried. Zero if none was.
struct PoseFit {
  float inliers = 0;   ///< The share of the scan's sampled points that lie on the map.
  float conflict = 0;  ///< Of the structure in view of both, the share that the other sees through.
  /// The 6x6 information matrix of the pose, by rows: x, y and z in metres, then turns about them
  /// in radians, in the sensor's frame. It takes the points' errors to be independent.
  std::array<double, 36> information{};
};

struct ScanResult {
  FrameStatus status = FrameStatus::lost;
  Pose map_from_sensor;            ///< The given pose after alignment, at the frame's stamp.
  std::vector<PointLabel> labels;  ///< One for each input point, in order.
  std::vector<Change> changes;     ///< Those that this scan shows.
  std::vector<StageTime> times;
  std::string reason{};           ///< Why the status is not `ok`, as a short phrase.
  std::vector<Event> events{};    ///< What this scan began, confirmed or ended.
  std::vector<Passer> passers{};  ///< Those whose passing ended with this frame.
  PoseFit fit{};
  /// How far an `ok` scan lies from its given pose, if that is over `pose_error_m`; otherwise 0.
  double moved_m = 0;
};

struct RankedFeature {
  float x = 0, y = 0;
  float probability = 0;
  float score = 0;  ///< Lower ranks first, across images.
};

inline constexpr std::size_t kMostFeatures = 2'000;  ///< Of one photo.

struct PhotoResult {
  FrameStatus status = FrameStatus::lost;
  std::int64_t place = -1;              ///< The place that the photo was compared with.
  std::vector<RankedFeature> features;  ///< Best first.
  Image mask;                           ///< grey8 in the photo's size; nonzero is flagged.
  std::vector<Change> changes;          ///< Those that this photo shows.
  std::string reason{};                 ///< Why the status is not `ok`, as a short phrase.
  std::vector<Event> events{};          ///< What this photo began, confirmed or ended.
  std::vector<Passer> passers{};        ///< Those whose passing ended with this frame.
  bool ignored = false;  ///< Its place is in an ignored region, so it is `ok` but was not compared.
};

}  // namespace changedet
