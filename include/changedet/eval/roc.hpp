// Rates of true and false alarms, the curve that they trace as a threshold moves, and the best
// point on it for a risk weight alpha: the highest alpha * TPR + (1 - FPR) (Neuman 5.1, Eq. 7).
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace changedet {

/// Nothing where there is nothing to count, which is not the same as a share of 0.
inline std::optional<double> share(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

struct Confusion {
  std::uint64_t hits = 0, misses = 0, false_alarms = 0, rejections = 0;

  void add(bool real, bool flagged) {
    ++(real ? (flagged ? hits : misses) : (flagged ? false_alarms : rejections));
  }
  Confusion& operator+=(const Confusion& other) {
    hits += other.hits;
    misses += other.misses;
    false_alarms += other.false_alarms;
    rejections += other.rejections;
    return *this;
  }

  std::optional<double> tpr() const { return share(hits, hits + misses); }
  std::optional<double> fpr() const { return share(false_alarms, false_alarms + rejections); }
  std::optional<double> f1() const { return share(2 * hits, 2 * hits + misses + false_alarms); }

  /// Eq. 7. An alpha above 1 prefers a false alarm to a miss.
  double risk_score(double alpha) const {
    return alpha * tpr().value_or(0) + 1 - fpr().value_or(0);
  }
};

struct RocPoint {
  double threshold = 0;
  Confusion counts;
};

using Roc = std::vector<RocPoint>;

/// `roc` must have a point.
inline const RocPoint& best_for_risk(const Roc& roc, double alpha) {
  return *std::max_element(roc.begin(), roc.end(), [&](const RocPoint& a, const RocPoint& b) {
    return a.counts.risk_score(alpha) < b.counts.risk_score(alpha);
  });
}

/// The points as (FPR, TPR), from left to right.
inline std::vector<std::pair<double, double>> rates_of(const Roc& roc) {
  std::vector<std::pair<double, double>> rates;
  for (const RocPoint& point : roc) {
    rates.emplace_back(point.counts.fpr().value_or(0), point.counts.tpr().value_or(0));
  }
  std::sort(rates.begin(), rates.end());
  return rates;
}

/// Under the straight lines from (0, 0) through the points to (1, 1).
inline double area_under(const Roc& roc) {
  auto rates = rates_of(roc);
  rates.emplace_back(1, 1);
  double area = 0;
  std::pair<double, double> last{0, 0};
  for (const auto& point : rates) {
    area += (point.first - last.first) * (point.second + last.second) / 2;
    last = point;
  }
  return area;
}

}  // namespace changedet
