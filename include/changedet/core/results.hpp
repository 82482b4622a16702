// What detection answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "changedet/core/geometry.hpp"
#include "changedet/core/image_view.hpp"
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

struct Change {
  std::uint64_t id = 0;  ///< From 1; stable for the life of a detector.
  ChangeKind kind = ChangeKind::appeared;
  Sensor sensor = Sensor::lidar;
  Box box;               ///< Lidar: metres in the map's frame. Camera: pixels of `frame`; z is 0.
  float confidence = 0;  ///< The probability that the change is real.
  std::uint64_t frame = 0;  ///< The scan or photo that showed it best, counted from 0 by sensor.
};

struct StageTime {
  const char* stage = "";
  double milliseconds = 0;
};

struct ScanResult {
  FrameStatus status = FrameStatus::lost;
  Pose map_from_sensor;            ///< The given pose after alignment.
  std::vector<PointLabel> labels;  ///< One for each input point, in order.
  std::vector<Change> changes;     ///< Those that this scan shows.
  std::vector<StageTime> times;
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
};

}  // namespace changedet
