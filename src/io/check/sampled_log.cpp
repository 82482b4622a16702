#include "io/check/sampled_log.hpp"

#include <algorithm>

#include "changedet/core/error.hpp"
#include "io/statistics.hpp"

namespace changedet::io {
namespace {

// By more than moves a scene of this spread by the share `baseline` of itself.
bool are_apart(const Pose& a, const Pose& b, double baseline, double spread) {
  const Pose step = a.inverse() * b;
  return norm(step.translation) > baseline * spread || step.angle_rad() > 2 * baseline;
}

}  // namespace

SampledLog::SampledLog(const Frames& frames, const LogOptions& options)
    : frames_(frames), options_(options) {
  constexpr std::size_t kSpreadOut = 8;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (frames[i].pose && !frames[i].merged) posed_.push_back(i);
  }
  const std::size_t count = std::min(kSpreadOut, posed_.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t k = i * posed_.size() / count;
    if (!sample(k).points.empty()) spread_out_.push_back(k);
  }
  spread_ = median_of(spread_out_, [&](std::size_t k) { return sample(k).spread; });
}

const ScanSample& SampledLog::sample(std::size_t k) {
  constexpr std::size_t kPoints = 30'000;
  if (const auto known = samples_.find(k); known != samples_.end()) return known->second;
  Cloud cloud;
  try {
    cloud = read_cloud(frames_[posed_[k]].path, options_.bin_layout, limits::kPointsPerScan);
  } catch (const Error&) {
    cloud = {};  // A damaged scan is no evidence. Its fault is reported when it is played.
  }
  cloud.scale(metres_in(options_.units));
  return samples_.emplace(k, cloud.sample(kPoints)).first->second;
}

Pose SampledLog::pose(const Frames& placed, std::size_t k) const {
  return placed[posed_[k]].pose.value_or(Pose{});
}

bool SampledLog::is_usable(std::size_t k) {
  constexpr std::size_t kFewestProbes = 50;
  return sample(k).probes.size() >= kFewestProbes;
}

SampledLog::Pairs SampledLog::pairs_apart(const Frames& placed, double baseline) {
  const auto has_left = [&](std::size_t from, std::size_t k) {
    return k == posed_.size() || are_apart(pose(placed, from), pose(placed, k), baseline, spread_);
  };
  Pairs pairs;
  std::size_t second = 0;
  for (const std::size_t first : spread_out_) {
    if (first < second) continue;
    second = first + 1;
    // One pose that is far off, with the next one back, is a glitch.
    while (second < posed_.size() && !(has_left(first, second) && has_left(first, second + 1)))
      ++second;
    if (second < posed_.size() && is_usable(first) && is_usable(second))
      pairs.emplace_back(first, second);
  }
  return pairs;
}

SampledLog::Pairs SampledLog::choose_pairs(const Frames& placed) {
  const std::size_t enough = posed_.size() < 4 ? 1 : 2;  // A single pair may span a jump.
  for (const double baseline : {0.3, 0.1}) {
    if (Pairs pairs = pairs_apart(placed, baseline); pairs.size() >= enough) return pairs;
  }
  return {};
}

double SampledLog::conflict_of(const Pairs& pairs, const Frames& placed, PointFrame points) {
  const bool in_world = points == PointFrame::world;
  return median_of(pairs, [&](const auto& pair) {
    const auto& [a, b] = pair;
    return conflict({sample(a), pose(placed, a), in_world}, {sample(b), pose(placed, b), in_world});
  });
}

double SampledLog::conflict_without_motion(const Pairs& pairs) {
  return median_of(pairs, [&](const auto& pair) {
    return conflict({sample(pair.first), {}}, {sample(pair.second), {}});
  });
}

double SampledLog::shared_view_of(PointFrame points) {
  const auto scan = [&](std::size_t k) {
    return PosedScan{sample(k), pose(frames_, k), points == PointFrame::world};
  };
  std::vector<double> shares;
  for (std::size_t i = 0, half = spread_out_.size() / 2; i < half; ++i) {
    shares.push_back(shared_view(scan(spread_out_[i]), scan(spread_out_[i + half])));
  }
  return median(shares);
}

double SampledLog::origin_distance_ratio(double least_m) {
  constexpr double kTinyM = 1e-3;
  if (spread_out_.empty()) return 1;
  return median_of(spread_out_, [&](std::size_t k) {
    const Vec3d position = pose(frames_, k).translation;
    if (norm(position) < least_m) return 1.0;
    const std::vector<Vec3d>& probes = sample(k).probes;
    return (median_distance(probes, {}) + kTinyM) / (median_distance(probes, position) + kTinyM);
  });
}

bool SampledLog::poses_stand_still() const {
  for (std::size_t k = 1; k < posed_.size(); ++k) {
    if (are_apart(pose(frames_, 0), pose(frames_, k), 0.01, spread_)) return false;
  }
  return true;
}

bool SampledLog::differ_in_view(std::size_t a, std::size_t b) {
  return is_usable(a) && is_usable(b) && conflict({sample(a), {}}, {sample(b), {}}) > kAgrees;
}

bool SampledLog::scans_show_motion() {
  constexpr int kEnough = 2;
  int moved = 0, stood = 0;
  for (std::size_t i = 1, from = 0; i < spread_out_.size() && moved < kEnough && stood <= kEnough;
       ++i) {
    const std::size_t first = spread_out_[from], last = spread_out_[i];
    if (!differ_in_view(first, last)) continue;
    // The nearest scan that differs has moved the least, which makes the motion easy to find.
    std::size_t gap = 1;
    while (first + gap < last && !differ_in_view(first, first + gap)) gap *= 2;
    ++(motion_explains(sample(first), sample(std::min(first + gap, last))) ? moved : stood);
    from = i;
  }
  return moved == kEnough;
}

}  // namespace changedet::io
