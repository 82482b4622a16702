// Scores reported changes against the objects that really changed: what an operator would count.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/core/span.hpp"
#include "changedet/eval/roc.hpp"
#include "changedet/eval/voxel_score.hpp"

namespace changedet {

enum class TrueKind { appeared, disappeared, replaced };
inline constexpr std::array<const char*, 3> kTrueKindNames{"appeared", "disappeared", "replaced"};

struct TrueObject {
  TrueKind kind = TrueKind::appeared;
  Box box;
  std::uint64_t points = 0;  ///< The returns that it gave.
};

struct SceneTruth {
  std::vector<TrueObject> objects;
  std::vector<Vec3d> route;   ///< The sensor's true positions. Reports far from it are not judged.
  std::vector<Vec3d> movers;  ///< Where things moved during a visit. Nor are reports near those.
};

/// Reports of about one confidence. If that is a true probability, it is the share that are real.
struct ConfidenceBin {
  std::uint64_t reports = 0, real = 0;
  double confidence_sum = 0;

  ConfidenceBin& operator+=(const ConfidenceBin& other) {
    reports += other.reports;
    real += other.real;
    confidence_sum += other.confidence_sum;
    return *this;
  }
};

/// Where one bin ends and the next begins.
inline constexpr std::array kConfidenceEdges{0.5F, 0.7F, 0.85F, 0.95F};

inline std::size_t confidence_bin(float confidence) {
  return std::upper_bound(kConfidenceEdges.begin(), kConfidenceEdges.end(), confidence) -
         kConfidenceEdges.begin();
}

struct ObjectScore {
  std::array<std::uint64_t, 3> real{}, found{};  ///< By `TrueKind`.
  std::uint64_t pieces = 0;                      ///< Reports on the objects that were found.
  std::uint64_t false_objects = 0;
  std::array<ConfidenceBin, kConfidenceEdges.size() + 1> reliability{};

  ObjectScore& operator+=(const ObjectScore& other) {
    for (std::size_t kind = 0; kind < real.size(); ++kind) {
      real[kind] += other.real[kind];
      found[kind] += other.found[kind];
    }
    pieces += other.pieces;
    false_objects += other.false_objects;
    for (std::size_t bin = 0; bin < reliability.size(); ++bin) {
      reliability[bin] += other.reliability[bin];
    }
    return *this;
  }

  std::uint64_t all_real() const { return real[0] + real[1] + real[2]; }
  std::uint64_t all_found() const { return found[0] + found[1] + found[2]; }
  std::optional<double> f1() const {
    return share(2 * all_found(), all_real() + pieces + false_objects);
  }
};

/// The kinds agree, the report's centre is within 0.5 m of the object, and it is not 2 m larger.
inline bool covers(const Change& report, const TrueObject& object) {
  const bool gone = report.kind == ChangeKind::disappeared;
  return (object.kind == TrueKind::replaced || gone == (object.kind == TrueKind::disappeared)) &&
         object.box.grown(0.5).contains(report.box.centre()) &&
         norm(report.box.size()) < norm(object.box.size()) + 2;
}

/// Whether the truth can say that a report is false: near the route, and clear of what moved.
inline bool is_judged(const Change& report, const SceneTruth& truth) {
  constexpr double kMoverReachM = 2.5;
  const auto within = [&](const std::vector<Vec3d>& places, double reach_m) {
    return std::any_of(places.begin(), places.end(),
                       [&](const Vec3d& p) { return norm(p - report.box.centre()) < reach_m; });
  };
  return within(truth.route, kScoredToM) && !within(truth.movers, kMoverReachM);
}

inline ObjectScore score_objects(const SceneTruth& truth, Span<const Change> reports) {
  constexpr std::uint64_t kLeastPoints = 15;  // With fewer, an object may be found but need not be.
  ObjectScore score;
  for (const TrueObject& object : truth.objects) {
    if (object.points < kLeastPoints) continue;
    // Of a replacement, the new object must be noticed, not only the old one missed.
    const auto pieces = std::count_if(reports.begin(), reports.end(), [&](const Change& report) {
      return covers(report, object) &&
             (object.kind != TrueKind::replaced || report.kind != ChangeKind::disappeared);
    });
    const auto kind = static_cast<std::size_t>(object.kind);
    ++score.real[kind];
    score.found[kind] += pieces > 0;
    score.pieces += pieces;
  }
  for (const Change& report : reports) {
    if (!is_judged(report, truth)) continue;
    const bool real = std::any_of(truth.objects.begin(), truth.objects.end(),
                                  [&](const TrueObject& object) { return covers(report, object); });
    score.false_objects += !real;
    if (std::isnan(report.confidence)) continue;
    score.reliability[confidence_bin(report.confidence)] += {1, real, report.confidence};
  }
  return score;
}

}  // namespace changedet
