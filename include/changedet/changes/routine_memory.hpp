// What has come and gone at each spot, by online novelty (Neuman, Algorithm 1). A sample is a
// Gaussian fitted to an object's voxels, so one kernel compares spot, size, shape and heading:
//
//     k(a, b) = exp(-(D(a, b) / 0.25)^2),  with the Bhattacharyya distance
//     D(a, b) = d' inv(C) d / 8 + ln(det C / sqrt(det Ca det Cb)) / 2,  C = (Ca + Cb) / 2
#pragma once

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/span.hpp"
#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/voxel/shape.hpp"

namespace changedet {

/// It has no padding, and is stored as it is.
struct Body {
  enum class Source : std::uint16_t { drive, map };

  Vec3d centre;             ///< In the map's frame.
  Vec3f squares, products;  ///< Of the covariance: xx, yy, zz and xy, xz, yz.
  float changed_share = 1;  ///< How much of it was the change.
  std::uint16_t age = 0;    ///< In patrols since it was last seen.
  Source source = Source::drive;

  /// `points` are relative to `origin`. The covariance is regularised, so that a plane's thickness
  /// does not dominate the distance.
  static Body fit(Span<const Vec3f> points, const Vec3d& origin) {
    constexpr float kBlurM = 0.15F;
    const float weight = 1 / static_cast<float>(points.size());
    Vec3f mean;
    for (const Vec3f& point : points) mean += point * weight;
    Moments moments;
    for (const Vec3f& point : points) moments.add(point - mean, weight);
    const auto [squares, products] = moments.matrix();
    return {origin + mean.cast<double>(), squares + Vec3f{1, 1, 1} * square(kBlurM), products};
  }

  Eigen::Matrix3d covariance() const {
    const Vec3d d = squares.cast<double>(), o = products.cast<double>();
    Eigen::Matrix3d full;
    full << d.x, o.x, o.y, o.x, d.y, o.z, o.y, o.z, d.z;
    return full;
  }
};

inline float likeness_of(const Body& a, const Body& b) {
  constexpr double kScale = 0.25;
  const Vec3d apart = a.centre - b.centre;
  const Vec3f variances = a.squares + b.squares;
  if (squared_norm(apart) > 4 * (variances.x + variances.y + variances.z)) return 0;  // D > 1
  const Eigen::Matrix3d ca = a.covariance(), cb = b.covariance(), c = (ca + cb) / 2;
  const Eigen::Vector3d d(apart.x, apart.y, apart.z);
  const double distance =
      d.dot(c.inverse() * d) / 8 +
      std::log(c.determinant() / std::sqrt(ca.determinant() * cb.determinant())) / 2;
  return std::isfinite(distance) ? static_cast<float>(std::exp(-square(distance / kScale))) : 0;
}

class RoutineMemory {
 public:
  static constexpr std::size_t kCapacity = 16'384;

  /// `departed` is what `learn` gave. `missing` are things of the map that have not come back: they
  /// have gone too, and are stored once they return.
  RoutineMemory(std::vector<Body> departed, const std::vector<Body>& missing)
      : departed_(std::move(departed)),
        often_(kTwice, kCapacity, {0}, joined(missing, departed_)),
        as_much_(kOnce, kCapacity, {kLeastRatio}, often_.memory()) {}

  /// Things like it have come and gone twice, and one of them changed about as much of itself. So
  /// what comes and goes beside a container does not make the container's going routine.
  bool is_routine(const Body& body) const {
    return !often_.is_novel(body) && !as_much_.is_novel(body);
  }

  /// The samples, updated with what has left. An object that is already familiar is not stored.
  std::vector<Body> learn(const std::vector<Body>& left) const {
    OnlineNovelty<Body, Kernel> learner(kWellKnown, kCapacity, {kLeastRatio}, departed_);
    for (const Body& body : each_once(left, is_same_sighting)) {
      const auto is_same = [&](const Body& other) { return is_same_sighting(other, body); };
      if (std::none_of(departed_.begin(), departed_.end(), is_same)) learner.observe(body);
    }
    return learner.memory();
  }

 private:
  /// Kernel sums. One sample gives at most 1.
  static constexpr float kOnce = 0.5F, kTwice = 1.2F, kWellKnown = 4;
  static constexpr float kLeastRatio = 1.0F / 3;

  struct Kernel {
    float least_ratio;  ///< Of the remembered body's changed share to the other's.

    float operator()(const Body& remembered, const Body& body) const {
      if (remembered.changed_share < least_ratio * body.changed_share) return 0;
      // A patrol may see less of a thing than others did. A poor match that is much larger may be
      // two things and somebody between them.
      constexpr float kPoor = 0.5F;
      constexpr double kLargerVolume = 1.5;
      const float likeness = likeness_of(remembered, body);
      const bool may_be_several = likeness > 0 && likeness < kPoor &&
                                  body.source == Body::Source::drive &&
                                  body.covariance().determinant() >
                                      square(kLargerVolume) * remembered.covariance().determinant();
      return may_be_several ? 0 : likeness;
    }
  };

  static bool is_same_sighting(const Body& a, const Body& b) {
    return a.age == b.age && a.source == b.source && likeness_of(a, b) > 0.9F;
  }

  /// The map has only one thing on a spot.
  static bool is_same_spot(const Body& a, const Body& b) { return likeness_of(a, b) > 0.01F; }

  /// One object may have been several changes.
  static std::vector<Body> each_once(const std::vector<Body>& bodies,
                                     bool (*is_same)(const Body&, const Body&)) {
    std::vector<Body> distinct;
    for (const Body& body : bodies) {
      const auto same = std::find_if(distinct.begin(), distinct.end(),
                                     [&](const Body& other) { return is_same(other, body); });
      if (same == distinct.end()) {
        distinct.push_back(body);
      } else {
        same->changed_share = std::min(same->changed_share + body.changed_share, 1.0F);
      }
    }
    return distinct;
  }

  static std::vector<Body> joined(const std::vector<Body>& missing,
                                  const std::vector<Body>& departed) {
    std::vector<Body> all = departed;
    for (const Body& body : each_once(missing, is_same_spot)) all.push_back(body);
    return all;
  }

  std::vector<Body> departed_;
  OnlineNovelty<Body, Kernel> often_, as_much_;
};

}  // namespace changedet
