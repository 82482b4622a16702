// How many scans of a visit hit a voxel, and how many passed through it.
#pragma once

#include <algorithm>
#include <cstdint>

namespace changedet {

/// The outcome of one scan at one voxel.
enum class RayOutcome : std::uint8_t {
  none,     ///< Hidden, out of view, or too far between the rays.
  hit,      ///< A ray ended there.
  pass,     ///< A ray went through, and ended well beyond.
  bracket,  ///< Rays passed on all sides, but far enough off to miss something thin.
};

struct RayCounts {
  /// At this sum the counts are halved, so that new scans can still outweigh a long history.
  static constexpr int kMemory = 96;

  std::uint8_t hits = 0, passes = 0, brackets = 0;
  std::uint8_t passes_since_hit = 0;

  static RayCounts of(int hits, int passes) {
    return {static_cast<std::uint8_t>(hits), static_cast<std::uint8_t>(passes), 0, 0};
  }

  bool any() const { return (hits | passes | brackets) != 0; }

  void add(RayOutcome outcome) {
    hits += outcome == RayOutcome::hit;
    passes += outcome == RayOutcome::pass;
    brackets += outcome == RayOutcome::bracket && brackets < kMemory;
    if (outcome == RayOutcome::hit) passes_since_hit = 0;
    if (outcome == RayOutcome::pass && passes_since_hit < kMemory) ++passes_since_hit;
    if (hits + passes < kMemory) return;
    hits /= 2;
    passes /= 2;
    brackets /= 2;
  }

  /// The share of scans that hit the voxel, of those that could have, with `more_passes` counted
  /// too. It errs low, since a voxel exists only because something hit it once. Foliage, glass,
  /// edges and walkers all have a low one.
  float hit_rate(float more_passes = 0) const {
    const auto seen = static_cast<float>(hits);
    return std::max(seen - 0.5F, 0.0F) /
           std::max(seen + static_cast<float>(passes) + more_passes, 1.0F);
  }

  /// Whether the voxel stops rays often enough to be relied on.
  bool solid() const {
    return static_cast<float>(hits) - 0.5F > kSolidRate * static_cast<float>(hits + passes);
  }

  /// Whether it was hit too seldom to be an object, as for a snowflake or a walker's trail.
  bool fleeting() const { return hit_rate() < kFleetingRate; }

  static constexpr float kFleetingRate = 0.15F;
  static constexpr float kSolidRate = 0.3F;
};

}  // namespace changedet
